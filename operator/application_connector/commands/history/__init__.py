"""`history` and `rollback`: what the stored revisions hold, and writing an earlier spec back."""
