"""What the status says about the agent's connection to Compass."""

from datetime import UTC, datetime

from tests.helpers.module.compass import connection


def test_the_status_notices_a_silent_agent_unaided(module, cluster):
    def sync():
        cluster.apply(connection(last_sync=datetime.now(UTC).isoformat()))

    cluster.configure_agent()
    module.set_spec(runtimeAgent={"controllerSyncPeriod": "1s", "minimalConfigSyncTime": "1s"})
    module.wait_for_condition("RuntimeAgentReady", True)
    sync()
    module.wait_for_condition("CompassConnected", True)
    module.wait_for("Warning", "ConnectionStale")
    sync()
    module.wait_for("Ready")
