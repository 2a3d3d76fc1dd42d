"""`app`: registers an external system and its APIs."""
