"""Day two: preview, explain, collect, back up and restore. Works while the operator is down."""
