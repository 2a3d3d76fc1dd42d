"""`sandbox`: the module on a control plane on this machine."""
