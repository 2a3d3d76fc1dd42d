"""Secrets: which a synced Application may name, and where their values go."""

import base64
import json

from application_connector.api import names as module
from application_connector.commands.backup.collect import portable
from application_connector.fleet import names
from application_connector.kube import kinds
from application_connector.kube.objects import Ref
from tests.harness.fleet_data import listed, password, wait_for_beats
from tests.harness.relay import Relay


def test_a_secret_is_copied_and_rotated_but_overwrites_none_and_shows_nowhere(fleet):
    alpha, values = fleet.alpha, ("first-value", "second-value", "the-clusters-own")
    fleet.controller.start()
    alpha.start()
    foreign = alpha.cluster.secret("taken", module.NAMESPACE, password=values[2])
    source = kinds.SECRET.named("login", names.HUB_NAMESPACE)
    fleet.hub.create(
        source.new(type="kubernetes.io/basic-auth", stringData={"username": "erp", "password": values[0]})
    )
    for name in ("taken", module.AGENT_CONFIGURATION_SECRET, "unlisted"):
        fleet.secret(name, password=values[0])
    wanted = ["login", "taken", module.AGENT_CONFIGURATION_SECRET, "absent"]
    fleet.apply_policy("base", secrets=wanted, applications=[listed("erp", "login"), listed("crm", "taken")])

    alpha.wait_for_item("base", "Application/erp")
    assert {item: each["state"] for item, each in alpha.items("base").items()} == {
        "Application/crm": "Blocked",
        "Application/erp": "Applied",
        "Secret/absent": "Failed",
        f"Secret/{module.AGENT_CONFIGURATION_SECRET}": "Blocked",
        "Secret/login": "Applied",
        "Secret/taken": "Blocked",
    }
    copy = alpha.secret("login")
    assert (copy["type"], password(copy)) == ("Opaque", values[0])

    alpha.cluster.patch(Ref.of(copy), {"stringData": {"password": "edited", "added": "too"}})
    fleet.eventually(lambda: alpha.secret("login")["data"] == copy["data"])

    fleet.hub.patch(source, {"stringData": {"password": values[1]}})
    fleet.eventually(lambda: password(alpha.secret("login")) == values[1])
    assert alpha.cluster.list(kinds.SECRET, module.NAMESPACE) == [alpha.secret("login"), foreign]

    public = [fleet.hub.list(kind) for kind in (names.POLICY, names.ASSIGNMENT, names.CLUSTER, kinds.EVENT)]
    public += [alpha.cluster.list(kind) for kind in (kinds.CONFIG_MAP, kinds.EVENT, alpha.module.ref.kind)]
    text = json.dumps(public) + alpha.syncer.log() + fleet.controller.log()
    assert "Secret kyma-system/login" in text
    for value in (*values, alpha.enrolment().token.value):
        assert value not in text
        assert base64.b64encode(value.encode()).decode() not in text

    fleet.patch_policy("base", secrets=[])
    fleet.eventually(lambda: list(alpha.items("base")) == ["Application/crm", "Application/erp"])
    assert alpha.items("base")["Application/erp"]["state"] == "Blocked"
    assert alpha.cluster.list(kinds.SECRET, module.NAMESPACE) == [foreign]
    assert [Ref.of(each) for each in alpha.cluster.list(kinds.SECRET, names.SYNC_NAMESPACE)] == [
        names.ENROLMENT
    ]


def test_an_application_may_name_a_local_secret_only_while_it_is_labelled(fleet):
    alpha = fleet.alpha
    fleet.controller.start()
    alpha.start()
    own = Ref.of(alpha.cluster.secret("own", module.NAMESPACE, username="erp", password="mine"))
    alpha.cluster.apply(kinds.SECRET.named("look-alike", module.NAMESPACE).new(names.SYNCED))
    parameters = listed("parameters")
    parameters["spec"]["services"][0]["entries"][0]["requestParametersSecretName"] = "own"
    others = [listed("absent", "not-yet"), listed("look-alike", "look-alike"), listed("odd", "a,b=c/..")]
    applications = [listed("erp", "own"), parameters, *others]
    fleet.apply_policy("base", applications=applications)

    for each in applications:
        blocked = alpha.wait_for_item("base", f"Application/{each['name']}", "Blocked")
        assert names.ALLOW_LABEL in blocked["reason"]
        assert alpha.application(each["name"]) is None

    alpha.cluster.patch(own, {"metadata": {"labels": {names.ALLOW_LABEL: "true"}}})
    alpha.wait_for_item("base", "Application/erp")
    assert alpha.application("erp")["spec"]["services"] == applications[0]["spec"]["services"]

    alpha.cluster.patch(own, {"metadata": {"labels": None}})
    alpha.wait_for_item("base", "Application/erp", "Blocked")
    assert alpha.application("erp")["spec"]["services"] == []
    assert password(alpha.cluster[own]) == "mine"


def test_a_pause_holds_a_new_value_and_a_restored_hub_does_not_bring_back_an_old_one(small_fleet):
    fleet, alpha, hub = small_fleet, small_fleet.alpha, small_fleet.hub
    source, copy = (kinds.SECRET.named("login", each) for each in (names.HUB_NAMESPACE, alpha.namespace))

    def change_to(value):
        hub.patch(source, {"stringData": {"password": value}})

    def arrives(value):
        fleet.eventually(lambda: password(alpha.secret("login")) == value)
        alpha.wait_for_item("base", "Secret/login")

    with Relay(hub) as relay:
        fleet.controller.start(server=relay.url, env={"APPLICATION_CONNECTOR_WATCH_SECONDS": "300"})
        alpha.start()
        fleet.secret("login", password="first")
        fleet.apply_policy("base", secrets=["login"])
        arrives("first")
        fleet.wait_for_policy("base")
        backup = portable(hub[source])

        # The controller hears of the new value, and not of the pause before it.
        relay.silence_watches(lambda exchange: names.POLICY.plural in exchange.path)
        fleet.patch_policy("base", rollout={"paused": True})
        change_to("second")
        fleet.eventually(lambda: portable(hub[source])["metadata"] != backup["metadata"])
        wait_for_beats(alpha)
        assert password(hub[copy]) == "first"
        fleet.controller.kill()

    fleet.controller.start()
    fleet.apply_policy("other", secrets=["login"])
    assert "while the policy base is paused" in fleet.wait_for_policy("other")["problems"][0]
    assert password(hub[copy]) == password(alpha.secret("login")) == "first"
    fleet.patch_policy("base", rollout={"paused": False})
    arrives("second")

    alpha.syncer.kill()
    hub.delete(source)
    hub.create(backup)
    fleet.eventually(lambda: password(hub[copy]) == "first")
    alpha.syncer.start()
    assert "later value than the hub" in alpha.wait_for_item("base", "Secret/login", "Blocked")["reason"]
    assert password(alpha.secret("login")) == "second"

    change_to("third")
    arrives("third")
    change_to("first")
    arrives("first")
