"""Walks the chain from the operator to each Application. chain.py lists the checks in order."""
