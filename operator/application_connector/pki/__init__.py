"""Parses, checks and signs certificates. Knows nothing of the module."""
