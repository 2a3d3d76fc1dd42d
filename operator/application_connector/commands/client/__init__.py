"""`client`: the certificates with which external systems send events."""
