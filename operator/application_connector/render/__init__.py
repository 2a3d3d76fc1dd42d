"""A spec and a RenderContext in, objects out. Never talks to a cluster."""
