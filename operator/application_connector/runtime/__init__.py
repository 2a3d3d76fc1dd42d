"""What our long-running processes share: their wiring, the loop, settings, logs, probes and metrics."""
