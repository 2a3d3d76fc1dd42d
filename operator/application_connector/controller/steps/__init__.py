"""The steps of a pass, which do all of its writes but the status and Events."""
