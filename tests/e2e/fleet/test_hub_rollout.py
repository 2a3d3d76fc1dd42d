"""Waves, with a hub and two clusters on separate API servers."""

import base64
from datetime import UTC, datetime, timedelta

import pytest

from application_connector.api import names as module
from application_connector.fleet import names
from application_connector.kube.objects import Ref, dig
from application_connector.module import refs
from application_connector.sandbox.node import BROKEN_TAG
from tests.harness.fleet_data import listed, wait_for_beats
from tests.harness.relay import Relay
from tests.harness.users_data import application

SOAK = timedelta(seconds=3)
ROLLOUT = {"waves": [{"matchLabels": {"ring": "canary"}}], "soak": f"{SOAK.seconds}s"}


def outlast(fleet, span, holds):
    """`holds` stays true for that long, which is how to see that something does not happen."""
    until = datetime.now(UTC) + span

    def is_over():
        if not holds():
            pytest.fail("It did not last.")
        assert datetime.now(UTC) > until

    fleet.eventually_passes(is_over)


def spec_of(member):
    return dig(member.assignment("base"), "spec")


def described(text):
    return [{"name": "erp", "spec": {"description": text}}]


def description_in(member):
    return dig(member.application("erp"), "spec", "description")


def test_a_change_that_fails_on_the_canary_never_reaches_the_next_wave(fleet):
    canary, main = fleet.alpha, fleet.beta
    fleet.controller.start()
    canary.start(operator=True, allow=["appGateway.image"], ring="canary")
    main.start(operator=True, allow=["appGateway.image"])
    canary.module.wait_until_settled()
    fleet.apply_policy("base", settings={"appGateway": {"image": "gateway:1"}}, rollout={"soak": "0s"})
    fleet.wait_for_policy("base", timeout=60)
    before = spec_of(main)

    # With no soak at all, so that one Ready from before the change would be enough to let it through.
    broken = {"appGateway": {"image": f"gateway:2{BROKEN_TAG}"}}
    fleet.patch_policy("base", settings=broken, rollout=ROLLOUT | {"soak": "0s"})
    canary.module.wait_for("Error")
    status = fleet.wait_for_policy("base", "Halted")
    assert status["description"].startswith(
        "Halted at wave 1, because alpha: the module is in Error: RolloutFailed: "
    )
    assert module.GATEWAY in status["description"]
    assert (status["clusters"]["updated"], status["clusters"]["failed"]) == (1, 1)

    fleet.controller.restart().wait_until_ready()
    fleet.eventually(lambda: fleet.controller.metric("application_connector_fleet_clusters", state="Error"))
    outlast(fleet, SOAK, lambda: spec_of(main) == before)
    assert fleet.policy("base")["status"]["gate"]["wave"] == 1
    assert main.module.container(module.GATEWAY)["image"] == "gateway:1"

    fleet.patch_policy("base", settings={"appGateway": {"image": "gateway:3"}})
    fleet.wait_for_policy("base", timeout=60)
    assert main.module.container(module.GATEWAY)["image"] == "gateway:3"


def test_the_soak_outlives_a_restart_and_silence_or_a_pause_holds_it_but_not_a_rotation(fleet):
    canary, main = fleet.alpha, fleet.beta
    fleet.controller.start()
    canary.start(ring="canary")
    main.start()
    fleet.secret("erp-oauth", key="old")
    long_soak = ROLLOUT | {"soak": "1h"}
    fleet.apply_policy("base", applications=described("1"), secrets=["erp-oauth"], rollout=long_soak)
    fleet.eventually(lambda: description_in(canary) == "1")
    fleet.eventually(lambda: fleet.policy("base")["status"]["clusters"]["silent"] == 0)
    gate = fleet.wait_for_policy("base", "Soaking")["gate"]

    mark = fleet.hub.mark()
    fleet.controller.restart().wait_until_ready()
    outlast(fleet, SOAK, lambda: spec_of(main) is None)
    assert fleet.policy("base")["status"]["gate"] == gate
    assert fleet.controller.writes(mark) == []
    fleet.patch_policy("base", rollout=ROLLOUT)
    fleet.wait_for_policy("base")

    changed_at = datetime.now(UTC)
    fleet.patch_policy("base", applications=described("2"))
    fleet.wait_for_policy("base")
    assert datetime.fromisoformat(spec_of(main)["issuedAt"]) >= changed_at + SOAK

    fleet.patch_policy("base", applications=described("3"), rollout=long_soak)
    fleet.wait_for_policy("base", "Soaking")
    fleet.secret("erp-oauth", key="new")
    fleet.eventually(lambda: base64.b64decode(main.secret("erp-oauth")["data"]["key"]) == b"new")
    assert description_in(main) == "2"

    # Its last word was Ready, and the shortened soak is over before it counts as silent.
    canary.syncer.kill()
    gate = fleet.policy("base")["status"]["gate"]
    so_far = datetime.now(UTC) - datetime.fromisoformat(gate["soakStartedAt"])
    fleet.patch_policy("base", rollout={"soak": f"{so_far.seconds + 2}s"})
    assert fleet.wait_for_policy("base", "Halted")["problems"] == ["alpha is silent"]
    assert spec_of(main)["applications"]["erp"] == {"description": "2"}

    fleet.patch_policy("base", rollout={"paused": True, "soak": "0s"})
    canary.syncer.start()
    fleet.eventually(lambda: fleet.wait_for_policy("base", "Paused")["clusters"]["ready"] == 1)
    outlast(fleet, SOAK, lambda: spec_of(main)["applications"]["erp"] == {"description": "2"})
    fleet.patch_policy("base", rollout={"paused": False})
    fleet.eventually(lambda: description_in(main) == "3")


def test_a_failure_that_the_controllers_watch_has_missed_still_holds_the_wave(fleet):
    canary, main = fleet.alpha, fleet.beta
    with Relay(fleet.hub) as relay:
        fleet.controller.start(server=relay.url)
        canary.start(ring="canary")
        main.join()
        fleet.apply_policy("base", applications=described("1"), rollout=ROLLOUT | {"soak": "1h"})
        fleet.wait_for_policy("base", "Soaking")

        relay.silence_watches(lambda exchange: names.ASSIGNMENT.plural in exchange.path)
        canary.report("Error")
        fleet.eventually(lambda: canary.assignment("base")["status"]["moduleState"] == "Error")
        assert fleet.policy("base")["status"]["state"] == "Soaking"
        fleet.patch_policy("base", rollout={"soak": "0s"})
        assert "alpha: the module is in Error" in fleet.wait_for_policy("base", "Halted")["description"]
        outlast(fleet, SOAK, lambda: spec_of(main) is None)


def test_a_wave_passes_only_while_the_policys_applications_are_healthy_in_it(fleet):
    canary, main = fleet.alpha, fleet.beta
    fleet.controller.start()
    canary.start(ring="canary")
    main.start()
    canary.cluster.apply(application("tenant", services=[{"entries": [{"type": "API"}]}]))
    fleet.apply_policy("base", applications=[listed("erp"), listed("old")], rollout=ROLLOUT | {"soak": "0s"})
    assert fleet.wait_for_policy("base")["problems"] == []
    before = spec_of(main)

    def is_halted_by(reason):
        fleet.eventually(lambda: reason in fleet.wait_for_policy("base", "Halted")["description"])
        wait_for_beats(canary)
        status = fleet.policy("base")["status"]
        assert status["description"].startswith("Halted at wave 1, because alpha: Application/erp is Failed")
        assert "MARKER" not in str([status, canary.assignment("base")])
        assert (spec_of(main), canary.application("old")) == (before, None)
        assert main.application("old")

    own = refs.module_secret("own")
    for member in (canary, main):
        member.cluster.secret(own.name, own.namespace, password="MARKER")
        member.cluster.patch(own, {"metadata": {"labels": {names.ALLOW_LABEL: "true"}}})
    mistyped = listed("erp", own.name)
    mistyped["spec"]["services"][0]["entries"][0]["credentials"]["type"] = "oauth2"
    fleet.patch_policy("base", applications=[mistyped])
    is_halted_by("CredentialsTypeUnknown")

    fleet.patch_policy("base", applications=[listed("erp", own.name)])
    is_halted_by("Secret kyma-system/own lacks username")

    rival = Ref.of(canary.cluster.apply(application("e-rp")))
    for member in (canary, main):
        member.cluster.patch(own, {"stringData": {"username": "erp"}})
    is_halted_by("NameConflict")

    canary.cluster.delete(rival)
    fleet.wait_for_policy("base")
    assert main.application("old") is None
