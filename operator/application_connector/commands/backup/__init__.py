"""Saves and brings back what cannot be rendered again."""
