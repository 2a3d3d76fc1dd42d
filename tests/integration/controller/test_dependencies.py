"""Istio, the domain and the agent's Secret come late and go again."""

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.module import refs
from tests.harness.waiting import eventually


def test_the_agent_follows_its_secret_and_reports_on_compass(module, cluster):
    def agent_pods():
        return cluster.list(kinds.POD, names.NAMESPACE, labels=f"app={names.RUNTIME_AGENT}")

    off = module.wait_for_condition("RuntimeAgentReady", False, "NotConfigured")
    assert names.AGENT_CONFIGURATION_SECRET in off["message"]
    assert not module.condition("CompassConnected")
    assert not agent_pods()

    cluster.configure_agent()
    module.wait_for_condition("RuntimeAgentReady", True)
    module.wait_for_condition("CompassConnected", "Unknown", "Connecting")
    assert len(agent_pods()) == 1

    def report(state, error=""):
        status = {"connectionState": state, "connectionStatus": {"error": error, "certificateStatus": {}}}
        management = {"connectorUrl": "https://compass.invalid", "directorUrl": "https://compass.invalid"}
        cluster.apply(refs.AGENT_CONNECTION.new(spec={"managementInfo": management}, status=status))

    report("ConnectionFailed", "https://me:hidden@compass.invalid refused the token hidden")
    description = module.wait_for("Warning", "ConnectionFailed")["description"]
    assert "reports ConnectionFailed; see `application-connector diagnose`" in description
    assert "hidden" not in description
    assert module.condition("Installed")["status"] == "True"
    report("Synchronized")
    module.wait_for_condition("CompassConnected", True, "Synchronized")

    module.set_spec(suspend=True)
    module.wait_for("Warning", "Suspended")
    cluster.delete(refs.AGENT_CONFIGURATION)
    eventually(lambda: not module.condition("CompassConnected"))
    assert module.condition("RuntimeAgentReady")["status"] == "True", "it still runs"

    module.set_spec(suspend=False)
    module.wait_for_condition("RuntimeAgentReady", False, "NotConfigured")
    module.wait_for("Ready")
    eventually(lambda: not agent_pods())
