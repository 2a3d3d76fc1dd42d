"""The operator as a process: kopf, the one worker, probes and metrics."""
