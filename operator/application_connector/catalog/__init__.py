"""The catalog: every connected API and event over HTTP. The operator imports none of this."""
