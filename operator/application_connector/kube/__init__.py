"""Async access to a Kubernetes API server: requests, scoped watches and a Lease."""
