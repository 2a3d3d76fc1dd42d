"""The decisions about Kyma's module, as functions of what was read. No I/O."""
