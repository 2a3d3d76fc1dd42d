"""The name that DriftBackoff had in 2.0.0."""

from application_connector.engine.drift_backoff import DriftBackoff

Rivalry = DriftBackoff
