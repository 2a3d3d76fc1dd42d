"""Walks the chain from the operator to each Application. One file a link; chain.py lists them."""
