"""What the status says about the agent's connection to Compass."""

from datetime import UTC, datetime, timedelta

import pytest

from application_connector.module.compass import compass_condition, compass_stale_at
from application_connector.module.facts import Unknown
from tests.helpers.module.compass import connection

NOON = datetime(2026, 1, 1, 12, tzinfo=UTC)


def agent(period, least_gap="15s"):
    env = {"APP_CONTROLLER_SYNC_PERIOD": period, "APP_MINIMAL_COMPASS_SYNC_TIME": least_gap}
    container = {"env": [{"name": name, "value": value} for name, value in env.items()]}
    return {"spec": {"template": {"spec": {"containers": [{"name": "other"}, container]}}}}


@pytest.mark.parametrize(
    ("state", "quoted"),
    [
        ("ConnectionFailed", " (of the connection)"),
        ("ConnectionMaintenanceFailed", " (of the connection)"),
        ("SynchronizationFailed", " (of the sync)"),
        ("ResourceApplicationFailed", " (of the sync)"),
        ("MetadataUpdateFailed", " (of the sync)"),
        ("SomethingNew", ""),
    ],
)
def test_the_error_quoted_is_that_of_the_present_state(state, quoted):
    redacted = compass_condition(connection(state), None, NOON, is_redacted=True)
    assert f"reports {state}{quoted}; " in redacted.message
    assert f"reports {state}; " in compass_condition(connection(state), None, NOON).message


@pytest.mark.parametrize(
    ("its_connection", "its_agent", "minutes"),
    [
        (connection(), agent("1m"), 5),
        (connection("Connected"), agent("1m"), 5),
        (connection(), agent("1s", least_gap="2m"), 10),
        (connection(), agent("junk"), 15),
        (connection(), None, 15),
        (connection(last_attempt="2026-01-01t12:02:00z"), agent("1m"), 7),
        (connection(last_attempt="2026-01-01T11:00:00Z"), agent("1m"), 5),
    ],
)
def test_a_connection_is_stale_after_five_periods(its_connection, its_agent, minutes):
    stale_at = compass_stale_at(its_connection, its_agent)
    assert stale_at == NOON + timedelta(minutes=minutes)
    assert compass_condition(its_connection, its_agent, stale_at - timedelta(seconds=1)).status is True
    stale = compass_condition(its_connection, its_agent, stale_at)
    assert (stale.status, stale.state, stale.reason) == (False, "Warning", "ConnectionStale")
    assert compass_condition(its_connection, its_agent, stale_at + timedelta(days=1)) == stale


@pytest.mark.parametrize(
    "timeless",
    [
        None,
        Unknown("refused"),
        connection("SynchronizationFailed"),
        connection(last_sync=None),
        connection(last_sync="9999-12-31T23:59:59Z"),
    ],
)
def test_time_changes_no_other_verdict(timeless):
    assert compass_stale_at(timeless, None) is None
    later = NOON + timedelta(days=1)
    assert compass_condition(timeless, None, later) == compass_condition(timeless, None, NOON)
