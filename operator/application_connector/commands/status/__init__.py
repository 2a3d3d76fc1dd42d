"""`status`: how the module is doing."""
