"""The condition of the runtime agent's connection to Compass."""

from datetime import datetime

from application_connector.api import names
from application_connector.api.reasons import ConditionType, Reason
from application_connector.kube.objects import Object, dig
from application_connector.lifecycle.conditions import Condition, unreadable, warning
from application_connector.lifecycle.facts import Unknown

_CONNECTED = (Reason.CONNECTED, Reason.SYNCHRONIZED)
_DISCONNECTED = (
    Reason.CONNECTION_FAILED,
    Reason.MAINTENANCE_FAILED,
    Reason.SYNCHRONIZATION_FAILED,
    Reason.APPLICATION_FAILED,
    Reason.METADATA_UPDATE_FAILED,
)


def compass_condition(
    connection: Object | Unknown | None, agent: Object | None, now: datetime, *, is_redacted: bool = False
) -> Condition:
    """The agent's error may hold its token, so only a redacted one is quoted."""
    type_ = ConditionType.COMPASS
    if isinstance(connection, Unknown):
        return unreadable(type_, connection)
    state = dig(connection, "status", "connectionState")
    if not state:
        return Condition(type_, None, Reason.CONNECTING, "The runtime agent has not reported on Compass yet.")
    if state in _CONNECTED:
        return Condition(type_, True, Reason(state), "The runtime agent is connected to Compass.")
    error = dig(connection, "status", "connectionStatus", "error") or dig(
        connection, "status", "synchronizationStatus", "error"
    )
    said = f" ({' '.join(error.split())[:300]})" if error and is_redacted else ""
    details = "its log" if is_redacted else "`application-connector diagnose` for its error"
    return warning(
        type_,
        Reason(state) if state in _DISCONNECTED else Reason.CONNECTION_FAILED,
        f"The runtime agent reports {state}{said}; see {details}, and check the Secret "
        f"{names.AGENT_CONFIGURATION_SECRET}.",
    )


def compass_stale_at(connection: Object | Unknown | None, agent: Object | None) -> datetime | None:
    """When the condition changes unless the agent reports again; None if time does not change it."""
    return None
