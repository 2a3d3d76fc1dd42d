"""`run`: the operator."""
