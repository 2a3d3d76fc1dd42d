"""Which client certificates the Istio Gateway accepts. Start at plan.py."""
