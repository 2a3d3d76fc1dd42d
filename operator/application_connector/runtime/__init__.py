"""What our long-running processes share: the loop, settings, logs, probes and metrics."""
