"""`handback`: prepares the return to the Go manager."""
