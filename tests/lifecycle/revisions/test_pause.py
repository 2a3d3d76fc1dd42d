import pytest

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.kube.objects import Ref
from application_connector.module import refs
from tests.harness.clients import new_client, trusted, wait_for_state
from tests.harness.program import program
from tests.harness.users_data import application
from tests.harness.waiting import eventually
from tests.lifecycle.scenes import hosts, prepare, settings, templates
from tests.support.test_diagnose import remarks

NEXT_RELEASE = {"IMAGE_CENTRAL_APPLICATION_CONNECTIVITY_VALIDATOR": "registry.invalid/validator:next"}


@pytest.mark.slow
def test_a_pause_holds_changes_and_nothing_else(module, cluster, operator):
    cluster.apply(application("erp"))
    clients = [cluster.apply(new_client()[0]) for _ in range(2)]
    module.set_spec(networkPoliciesEnabled=True)
    wait_for_state(cluster, clients[1], "Active")
    module.wait_until_settled()
    before, served = templates(module), hosts(cluster)

    history = module.status()["history"]
    module.set_spec(rollout={"paused": True})
    assert [each["revision"] for each in module.wait_for("Ready")["history"]] == [
        each["revision"] for each in history
    ]
    module.set_spec(
        appGateway={"logLevel": "debug"}, networkPoliciesEnabled=False, domainName="new.example.com"
    )
    assert "a change waits" in module.wait_for("Warning", "Paused")["description"]
    shown = program("diff", on=cluster).stdout
    assert all(words in shown for words in ("--logLevel=debug", "new.example.com", "spec.rollout.paused"))

    for client, env in zip(clients, ({}, NEXT_RELEASE), strict=True):
        operator.restart(env=env)
        uid, certificate = cluster[refs.VALIDATOR]["metadata"]["uid"], cluster[refs.SERVED_SECRET]["data"]
        cluster.delete(refs.VALIDATOR)
        cluster.issuer.renew()
        cluster.patch(Ref.of(client), {"spec": {"revoked": True}})

        wait_for_state(cluster, client, "Revoked")
        assert client["spec"]["issuer"] not in trusted(cluster[refs.TRUST_BUNDLE])
        eventually(lambda uid=uid: cluster[refs.VALIDATOR]["metadata"]["uid"] != uid)
        eventually(lambda certificate=certificate: cluster[refs.SERVED_SECRET]["data"] != certificate)
        module.wait_for("Warning", "Paused")
        assert (templates(module), hosts(cluster)) == (before, served)
        assert len(cluster.list(kinds.NETWORK_POLICY, names.NAMESPACE)) == 13

    module.set_spec(rollout={"paused": False})
    assert module.wait_until_settled()["domainName"] == "new.example.com"
    assert "--logLevel=debug" in settings(module, names.GATEWAY)
    assert module.container(names.VALIDATOR)["image"].endswith(":next")
    assert cluster.list(kinds.NETWORK_POLICY, names.NAMESPACE) == []


def test_a_paused_module_installs_and_outlives_the_loss_of_its_revisions(connector, cluster, operator):
    prepare(cluster)
    connector.create(rollout={"paused": True})
    operator.start()
    connector.wait_until_settled()
    before = templates(connector)
    cluster.set_shoot_domain("moved.example.com")
    assert connector.wait_for("Warning", "Paused")["domainName"] == connector.domain

    connector.set_spec(appGateway={"logLevel": "debug"})
    cluster.kubectl("-n", names.NAMESPACE, "delete", "controllerrevisions", "--all")
    eventually(lambda: cluster.list(kinds.CONTROLLER_REVISION, names.NAMESPACE))
    cluster.delete(refs.GATEWAY)

    eventually(lambda: refs.GATEWAY in cluster)
    connector.wait_for("Warning", "Paused")
    assert templates(connector) == before


def test_diagnose_judges_what_is_held_and_not_what_waits(module, cluster):
    module.set_spec(rollout={"paused": True})
    module.wait_until_settled()
    before = remarks(cluster)

    module.set_spec(
        catalog={"enabled": True},
        appConnValidator={"ingressOnly": True},
        appGateway={"trustedCAs": {"configMapName": "not-yet"}},
        domainName="new.example.com",
    )
    module.wait_for("Warning", "Paused")

    assert remarks(cluster).keys() == before.keys()
    assert "a change waits" in remarks(cluster, "note")["resource"]

    cluster.configure_agent()
    eventually(
        lambda: "not suspended, paused or rolled back" in module.condition("RuntimeAgentReady")["message"]
    )
    assert "not suspended, paused or rolled back" in remarks(cluster)["workloads"]
