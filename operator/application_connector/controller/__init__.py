"""The operator: it reads the cluster, runs the steps of a pass, and reports. Start at reconciler.py."""
