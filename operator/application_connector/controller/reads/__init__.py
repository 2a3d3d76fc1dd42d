"""The reads that `observe` is made of. Nothing here writes."""
