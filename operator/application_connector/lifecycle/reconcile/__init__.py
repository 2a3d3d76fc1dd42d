"""One pass over the module: observe, decide, act and report. Start at reconciler.py."""
