"""The entry point, which loads only the command that is called."""
