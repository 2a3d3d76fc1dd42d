"""The life of the module: facts, certificate, install, takeover, uninstall and status. Knows Kyma."""
