"""`gather`: one archive for a support ticket."""
