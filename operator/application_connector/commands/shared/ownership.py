"""Which Applications the commands may change."""

from application_connector.errors import ExplainedError
from application_connector.fleet import names as fleet
from application_connector.kube.objects import Object, Ref
from application_connector.module import refs


def require_local(application: Object) -> None:
    """Compass or the hub would undo a change."""
    ref = Ref.of(application)
    if refs.is_from_compass(application):
        raise ExplainedError(
            f"{ref} belongs to Compass; change it there, and get its certificates from there."
        )
    if fleet.has_label(application, fleet.SYNCED_LABEL) and not fleet.is_kept_local(application):
        raise ExplainedError(f"{ref} comes from the fleet; change its ConnectorPolicy on the hub.")
