"""The `app` and `client` commands, which connect an external system and cut one off."""
