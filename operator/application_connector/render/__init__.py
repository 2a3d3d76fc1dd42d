"""Spec and surroundings in, objects out. Never talks to a cluster."""
