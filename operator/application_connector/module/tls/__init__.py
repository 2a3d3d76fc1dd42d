"""The server certificate: where it comes from, whether it is usable, and switching without a gap."""
