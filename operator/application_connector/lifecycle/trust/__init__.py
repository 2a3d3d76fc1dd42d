"""Which client certificates the Istio Gateway accepts."""
