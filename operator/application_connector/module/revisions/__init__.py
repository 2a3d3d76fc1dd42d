"""Stored revisions, and the two things that rest on them: a change freeze and a rollback."""
