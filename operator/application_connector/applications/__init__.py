"""The health of Applications. The operator, the commands, the catalog and the fleet share these rules."""
