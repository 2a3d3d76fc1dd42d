"""Domain moves through Envoy."""

import pytest

from application_connector.api import names
from application_connector.module import refs
from application_connector.pki import issuing
from application_connector.sandbox import stand_ins
from tests.harness.ingress import ACCEPTED, CLOSED, HOST, System, steady_traffic
from tests.harness.program import program
from tests.harness.relay import Relay
from tests.harness.waiting import eventually
from tests.helpers.tls import seen
from tests.helpers.tls.recording import Recording, hosts_of

OLD, NEW = stand_ins.DOMAIN, "new.example.org"
NEW_HOST = f"gateway.{NEW}"


@pytest.fixture
def systems(scene, ingress):
    """One system at the old host, and the same at the new one."""
    _, old = scene.connect_agent()
    return old, System(old.port, old.context, old.application, NEW_HOST)


def assert_every_host_had_its_certificate(recording):
    for moment in recording.moments():
        [gateway] = [obj for ref, obj in moment.items() if ref.kind == stand_ins.GATEWAY]
        [server] = gateway["spec"]["servers"]
        secret = moment[refs.istio_secret(server["tls"]["credentialName"])]
        assert set(server["hosts"]) <= set(
            hosts_of(issuing.KeyPair.from_secret_data(secret["data"]).certificate)
        )


def test_the_old_name_serves_while_the_issuer_is_stuck_and_until_the_new_one_works(systems, cluster, module):
    old, new = systems
    with steady_traffic(old) as flow:
        cluster.issuer.hold()
        cluster.set_shoot_domain(NEW)
        module.wait_for("Processing", "Issuing")
        cluster.issuer.fail("no such zone")
        eventually(lambda: "no such zone" in module.wait_for("Error", "IssuanceFailed")["description"])
        flow()
        assert module.status()["gatewayURL"] == f"https://{HOST}"
        assert seen.agent_environment(module)["APP_RUNTIME_EVENTS_URL"] == f"https://{HOST}"
        assert new.send() in CLOSED

    # Each refusal at the old host must find the new one working.
    def has_moved():
        outcome = old.send()
        outcomes.append(outcome if outcome == ACCEPTED else new.send())
        return outcome != ACCEPTED

    outcomes = []
    cluster.issuer.recover()
    eventually(has_moved)
    assert set(outcomes) == {ACCEPTED}
    assert module.wait_for("Ready")["gatewayURL"] == f"https://{NEW_HOST}"
    assert seen.agent_environment(module)["APP_RUNTIME_EVENTS_URL"] == f"https://{NEW_HOST}"
    assert seen.server(cluster)["hosts"] == seen.routed_hosts(cluster) == [NEW_HOST]
    assert hosts_of(seen.served_certificate(cluster)) == [NEW_HOST]


def test_with_additional_domains_a_move_and_its_undoing_lose_no_request(systems, cluster, module, operator):
    old, new = systems
    recording = Recording(cluster)
    with steady_traffic(old):
        cluster.issuer.refuse(NEW)
        module.set_spec(domainName=NEW, additionalDomains=[OLD], catalog={"enabled": True})
        assert NEW_HOST in module.wait_for("Error", "IssuanceFailed")["description"]
        assert f"--domain={OLD}" in module.container(names.CATALOG)["args"]
        assert f"The move to {NEW_HOST} waits" in " ".join(program("diagnose", on=cluster).stdout.split())
        assert f"--domain={NEW}" in program("diff", on=cluster).stdout
        operator.restart()
        cluster.issuer.recover()
        status = module.wait_for("Ready")
        assert (status["domainName"], status["additionalHosts"]) == (NEW, [HOST])
        assert f"--domain={NEW}" in module.container(names.CATALOG)["args"]
        assert HOST in program("status", on=cluster).stdout

        with steady_traffic(new.wait_for(ACCEPTED)):
            cluster.issuer.refuse("refused.example.org")
            module.set_spec(domainName=OLD, additionalDomains=[NEW, "refused.example.org"])
            status = module.wait_for("Warning", "DomainNotCovered")
            assert (status["domainName"], status["additionalHosts"]) == (OLD, [NEW_HOST])
            assert "gateway.refused.example.org" in status["description"]

        module.set_spec(additionalDomains=None)
        assert "additionalHosts" not in module.wait_for("Ready")
        eventually(lambda: new.send() in CLOSED)
    assert_every_host_had_its_certificate(recording)


def test_a_crash_at_each_write_of_a_move_loses_no_request(systems, cluster, module, operator):
    old, new = systems
    recording, crashes = Recording(cluster), []

    def is_a_step(exchange):
        kinds = ("configmaps", "certificates", "secrets", "gateways", "virtualservices")
        return any(f"/{kind}/" in exchange.path for kind in kinds)

    def crash(exchange):
        operator.kill()
        crashes.append(exchange.path)

    def is_done():
        return (module.status()["state"], module.status()["domainName"]) == ("Ready", NEW)

    operator.kill()
    module.set_spec(domainName=NEW, additionalDomains=[OLD])
    with Relay(cluster) as relay, steady_traffic(old) as flow:
        while not is_done():
            before = len(crashes)
            assert before < 20, crashes
            with relay.after_write(crash, is_a_step, times=1):
                operator.start(server=relay.url)
                eventually(lambda before=before: len(crashes) > before or is_done())
            flow()
        new.wait_for(ACCEPTED)
        operator.kill()
    assert len(crashes) >= 5, "the Certificate, our copy, the Gateway and the inventory twice"
    assert_every_host_had_its_certificate(recording)
