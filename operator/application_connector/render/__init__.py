"""Renders the module's objects from a spec and a RenderContext. It never talks to a cluster."""
