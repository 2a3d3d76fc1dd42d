"""Istio, the domain and the agent's Secret come late and go again."""

from application_connector.api import names
from application_connector.module import refs
from tests.helpers.module.scenes import WORKLOADS, hosts, installed, rollouts, settings, templates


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
