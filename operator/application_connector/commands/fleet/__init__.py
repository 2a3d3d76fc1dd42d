"""`fleet`: sets up, runs and shows a hub and its clusters."""
