"""What several commands need: the connection, input, output and redaction."""
