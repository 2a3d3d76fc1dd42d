"""The name that RenderContext had in 2.0.0."""

from application_connector.render.context import RenderContext

Surroundings = RenderContext
