"""Taking over an installation that has no inventory, such as the Go manager's."""
