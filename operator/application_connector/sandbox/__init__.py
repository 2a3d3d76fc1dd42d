"""A real control plane on loopback, with a simulated node and issuer. The tests run on it too."""
