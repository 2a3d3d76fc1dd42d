"""`validate`: checks objects in files by the rules that the API server and the operator apply."""
