"""`catalog`: lists and serves the connected APIs and events."""
