"""The operator's settings, and one more."""

from pydantic import PositiveFloat

from application_connector.runtime.settings import Settings


class FleetSettings(Settings):
    heartbeat_seconds: PositiveFloat = 20
    """How often a syncer shows a sign of life. After three missed, its cluster counts as silent."""
