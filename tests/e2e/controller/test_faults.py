"""The running operator against an API server that misbehaves."""

import os
import time
from functools import partial

import pytest
import yaml

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.module import refs
from application_connector.sandbox import stand_ins
from tests.harness.waiting import eventually
from tests.helpers.controller.steps import (
    SERVICE,
    assert_follows_the_spec,
    assert_heals,
    is_connector_watch,
    seconds,
    wait_until_idle,
)


def test_it_outlasts_410_errors_in_watches_and_429(cluster, relay, operator, scene):
    operator.start(server=relay.url, env=seconds(watch=600))
    scene.wait_until_settled()

    wait_until_idle(operator)
    relay.silence_watches()
    cluster.delete(SERVICE)
    relay.expire_watches()
    eventually(lambda: SERVICE in cluster)

    # Each of these ends kopf, which must be started again.
    eventually(lambda: relay.watches(is_connector_watch))
    refused = relay.answer(410, is_connector_watch, times=1)
    relay.expire_watches(is_connector_watch, code=500)
    eventually(lambda: refused.hits and relay.watches(is_connector_watch), give_up=operator.raise_if_crashed)
    assert_follows_the_spec(scene)

    def is_repair(request):
        return request.is_write and request.path == SERVICE.path

    throttled = relay.answer(429, is_repair, headers={"Retry-After": "2"}, times=1)
    assert_heals(scene)
    assert [*filter(is_repair, relay.requests)][-1].at - throttled.hits[0].at >= 2


def test_a_failed_watch_lists_again_while_the_leader_goes_on_working(relay, operator, scene):
    def lists_by_kopf():
        """The worker's own lists are paged."""
        return sum(each.path.endswith(names.PLURAL) and not each.query for each in relay.requests)

    operator.start("--leader-elect", server=relay.url, env=seconds(watch=2))
    scene.wait_until_settled()

    for fault in (partial(relay.answer, 504), partial(relay.answer, 401), relay.drop):
        lists = lists_by_kopf()
        with fault(is_connector_watch):
            eventually(lambda before=lists: lists_by_kopf() > before, give_up=operator.raise_if_crashed)
            assert_heals(scene)
        eventually(lambda: relay.watches(is_connector_watch))
        assert_follows_the_spec(scene)

    assert operator.stop() == 0
    assert operator.log().count("Leading: ") == 1
    assert [record for record in operator.log_records() if record["level"] == "error"] == []


@pytest.mark.timeout(300)
def test_with_the_default_settings_a_dead_watch_is_found_within_two_minutes(cluster, relay, operator, scene):
    """The relay's kernel goes on answering TCP keep-alives, as a stalled proxy's would."""
    operator.start(server=relay.url)
    scene.wait_until_settled()
    wait_until_idle(operator)

    assert relay.silence_watches()
    cluster.delete(SERVICE)
    scene.set_spec(appGateway={"logLevel": "debug"})

    eventually(
        lambda: SERVICE in cluster and "--logLevel=debug" in scene.container(names.GATEWAY)["args"], 120
    )


def test_it_outlasts_silent_watches_and_stalled_connections(cluster, relay, operator, scene):
    operator.start(server=relay.url, env=seconds(watch=3, request=3, retry=1))
    scene.wait_until_settled()

    wait_until_idle(operator)
    eventually(lambda: relay.silence_watches(lambda request: request.path.endswith("/services")))
    assert_heals(scene)

    wait_until_idle(operator)
    eventually(lambda: relay.silence_watches(is_connector_watch))
    assert_follows_the_spec(scene)

    for fault in (relay.stall, relay.drop):
        unanswered = operator.metric("application_connector_api_requests_total", code="0")
        with fault():
            relay.silence_watches()
            cluster.delete(SERVICE)
            eventually(
                lambda before=unanswered: (
                    operator.metric("application_connector_api_requests_total", code="0") > before + 30
                )
            )
        eventually(lambda: SERVICE in cluster)
        assert_follows_the_spec(scene)


def test_it_follows_a_rotated_token(cluster, operator, scene, tmp_path):
    def issue(name):
        """A token that is valid as long as the Secret of this name exists."""
        anchor = kinds.SECRET.named(name, names.NAMESPACE)
        cluster.apply(anchor.new())
        account = kinds.SERVICE_ACCOUNT.named(names.MANAGER, names.NAMESPACE)
        request = {"spec": {"boundObjectRef": {"apiVersion": "v1", "kind": "Secret", "name": name}}}
        token = cluster.request("POST", f"{account.path}/token", request)["status"]["token"]
        (tmp_path / "next").write_text(token + "\n")
        (tmp_path / "next").replace(tmp_path / "token")
        return anchor

    first = issue("first")
    config = yaml.safe_load(operator.kubeconfig().read_text())
    config["users"][0]["user"] = {"tokenFile": str(tmp_path / "token")}
    (tmp_path / "config").write_text(yaml.safe_dump(config))
    operator.start(kubeconfig=tmp_path / "config", env=seconds(watch=2, retry=1))
    scene.wait_until_settled()

    cluster.delete(first)
    eventually(lambda: operator.metric("application_connector_api_requests_total", code="401") > 30, 60)
    issue("second")
    assert_heals(scene)
    assert_follows_the_spec(scene)


def test_istios_crds_may_go_and_return(cluster, module):
    [gateway] = cluster.list(stand_ins.GATEWAY)
    cluster.remove_istio(namespace=False)
    module.wait_for_condition("IstioReady", False, "IstioMissing")
    assert_heals(module)
    cluster.install_istio()
    module.wait_for("Ready")
    assert_heals(module, stand_ins.GATEWAY.named(gateway["metadata"]["name"], names.NAMESPACE))


def test_it_waits_for_its_own_crd(cluster, manifest, operator, scene):
    scene.delete()
    cluster.remove_crds(refs.CONNECTOR)
    operator.start()
    eventually(lambda: f"Waiting for the CRD {refs.CONNECTOR.crd_name}" in operator.log())
    cluster.install(manifest)
    scene.create()
    scene.wait_until_settled()
    assert_follows_the_spec(scene)


def test_its_own_crd_may_go_and_return(cluster, manifest, operator, scene):
    operator.start()
    scene.wait_until_settled()
    scene.delete()
    scene.wait_until_gone()
    cluster.remove_crds(refs.CONNECTOR)
    eventually(lambda: f"Waiting for the CRD {refs.CONNECTOR.crd_name}" in operator.log())
    cluster.install(manifest)
    scene.create()
    scene.wait_until_settled()
    assert_follows_the_spec(scene)


def test_a_hanging_helm_is_killed_and_tried_again(programs, operator, scene, tmp_path):
    helm, hangs, pids = tmp_path / "helm", tmp_path / "hangs", tmp_path / "pids"
    helm.write_text(
        f'#!/bin/sh\n[ -e {hangs} ] && echo $$ >> {pids} && exec sleep 600\nexec {programs.helm} "$@"\n'
    )
    helm.chmod(0o755)
    hangs.touch()
    operator.start(env=seconds(helm=4, retry=1) | {"APPLICATION_CONNECTOR_HELM": str(helm)})
    assert "did not render" in scene.wait_for("Error")["description"]
    with pytest.raises(ProcessLookupError):
        os.kill(int(pids.read_text().split()[0]), 0)
    hangs.unlink()
    scene.wait_for("Ready")


@pytest.mark.private_cluster
@pytest.mark.timeout(300)
def test_it_outlasts_an_api_server_that_is_down_at_start_and_for_minutes(cluster, operator, scene):
    operator.kubeconfig()
    cluster.plane.kill_api_server()
    operator.start("--leader-elect").wait_until_ready()
    eventually(lambda: "unreachable" in operator.log())
    cluster.plane.start_api_server()
    # Not for Ready: after an outage, Kubernetes' own controllers may take a minute to roll anything out.
    eventually(lambda: refs.GATEWAY in cluster and SERVICE in cluster)

    cluster.plane.kill_api_server()
    end = time.monotonic() + 120
    while time.monotonic() < end:
        assert (operator.probe("/healthz"), operator.probe("/readyz")) == (200, 200)
        time.sleep(1)
    assert operator.metric("application_connector_leader") == 0
    cluster.plane.start_api_server()
    assert_heals(scene)
    scene.set_spec(appGateway={"proxyTimeout": "77s"})
    eventually(lambda: "--proxyTimeout=77" in scene.container(names.GATEWAY)["args"])
