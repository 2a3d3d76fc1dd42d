"""Istio, the domain and the agent's Secret come late and go again."""

import pytest

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.module import refs
from tests.harness.waiting import eventually
from tests.lifecycle.scenes import WORKLOADS, hosts, installed, rollouts, settings, templates


@pytest.mark.slow
def test_istio_arrives_late_and_leaves_before_the_module(cluster, operator, connector):
    cluster.install_cert_manager()
    cluster.set_shoot_domain()
    cluster.configure_agent()
    connector.create()
    operator.start()

    description = connector.wait_for("Error", "IstioMissing")["description"]
    assert "gateways.networking.istio.io" in description
    assert "namespace istio-system" in description
    assert connector.condition("IstioReady")["status"] == "False"
    assert connector.condition("Installed")["reason"] == "ApplyObjError"
    for type_ in ("GatewayReady", "ValidatorReady", "RuntimeAgentReady"):
        connector.wait_for_condition(type_, True)
    assert rollouts(cluster) == dict.fromkeys(WORKLOADS, 1)

    cluster.install_istio(["v1beta1"])
    connector.wait_until_settled()
    assert hosts(cluster, "v1beta1") == {f"gateway.{connector.domain}"}
    assert rollouts(cluster) == dict.fromkeys(WORKLOADS, 2)

    before = templates(connector)
    cluster.remove_istio()
    connector.wait_for("Error", "IstioMissing")
    assert templates(connector) == before

    connector.delete()
    connector.wait_until_gone()
    assert installed(cluster) == {}


@pytest.mark.slow
def test_the_domain_is_missing_wrong_late_changed_and_lost(cluster, operator, connector):
    cluster.install_istio()
    cluster.install_cert_manager()
    cluster.configure_agent()
    connector.create()
    operator.start()

    assert "spec.domainName" in connector.wait_for("Error", "DomainMissing")["description"]
    connector.wait_for_condition("GatewayReady", True)
    cluster.set_shoot_domain("https://example.com:443")
    assert "spec.domainName" in connector.wait_for("Error", "DomainInvalid")["description"]
    cluster.set_shoot_domain(" ")
    assert "gatewayURL" not in connector.wait_for("Error", "DomainMissing")
    assert [cluster.list(kind) for kind in refs.ISTIO_KINDS] == [[], []]
    assert connector.deployment(names.RUNTIME_AGENT)["spec"]["replicas"] == 0

    cluster.set_shoot_domain("Late.Example.com.")
    assert connector.wait_for()["gatewayURL"] == "https://gateway.late.example.com"
    assert hosts(cluster) == {"gateway.late.example.com"}

    connector.set_spec(domainName="own.example.com")
    assert connector.wait_for()["domainName"] == "own.example.com"
    assert hosts(cluster) == {"gateway.own.example.com"}
    assert settings(connector, names.RUNTIME_AGENT) >= {
        "APP_RUNTIME_EVENTS_URL=https://gateway.own.example.com",
        "APP_RUNTIME_CONSOLE_URL=https://console.own.example.com",
    }
    connector.set_spec(domainName=None)
    assert connector.wait_until_settled()["domainName"] == "late.example.com"

    before = installed(cluster), templates(connector)
    cluster.delete(refs.SHOOT_INFO)
    assert connector.wait_for("Error", "DomainMissing")["domainName"] == "late.example.com"
    assert (installed(cluster), templates(connector)) == before
    assert hosts(cluster) == {"gateway.late.example.com"}
    assert connector.deployment(names.RUNTIME_AGENT)["spec"]["replicas"] == 1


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
