"""The syncer in each cluster: it pulls its assignments, stores them, and applies them."""
