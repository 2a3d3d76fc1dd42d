"""Two operators never write at the same time."""

import signal
import time
from datetime import UTC, datetime

from application_connector.module import refs
from tests.harness.relay import Relay
from tests.harness.waiting import eventually
from tests.helpers.controller.steps import (
    SERVICE,
    assert_follows_the_spec,
    assert_heals,
    seconds,
    wait_until_idle,
)

LEADER = "application_connector_leader"


def work(relay):
    return [request for request in relay.requests if request.is_write and not request.is_lease]


def test_it_waits_for_the_go_manager_and_releases_the_lease_on_sigterm(cluster, relay, operator, scene):
    def renew_as_the_go_manager():
        # Its clock is years behind ours, which must not make its claim look expired.
        now = datetime.now(UTC).strftime("2020-01-01T%H:%M:%S.%fZ")
        claim = {"holderIdentity": "manager_1", "leaseDurationSeconds": 3, "leaseTransitions": 4}
        started = time.monotonic()
        cluster.apply(refs.LEASE.new(spec=claim | {"renewTime": now}))
        return started

    def has_looked_for_longer_than_a_claim_lasts():
        renew_as_the_go_manager()
        looks = [request.at for request in relay.requests if request.is_lease]
        return looks[-1] - looks[0] > 3

    assert refs.LEASE.name == "3e432b4e.acm.operator.kyma-project.io"
    renew_as_the_go_manager()
    operator.start("--leader-elect", server=relay.url, env=seconds(lease=9))
    eventually(has_looked_for_longer_than_a_claim_lasts)
    last_renewal = renew_as_the_go_manager()
    assert (operator.probe("/readyz"), operator.probe("/healthz"), operator.metric(LEADER)) == (200, 200, 0)

    scene.wait_for("Ready")
    assert min(request.at for request in relay.requests if request.is_write) >= last_renewal + 3
    assert cluster[refs.LEASE]["spec"]["leaseTransitions"] == 5

    assert operator.stop() == 0
    assert cluster[refs.LEASE]["spec"]["holderIdentity"] == ""
    assert [request for request in relay.requests if request.is_write][-1].is_lease


def test_a_leader_that_is_cut_off_or_frozen_never_writes_beside_its_rival(cluster, new_operator, scene):
    first, second = scene.operator, new_operator()
    env = seconds(lease=6, retry=0.1)
    with Relay(cluster) as of_first, Relay(cluster) as of_second:
        first.start("--leader-elect", server=of_first.url, env=env)
        scene.wait_until_settled()
        second.start("--leader-elect", server=of_second.url, env=env).wait_until_ready()

        # Its repair keeps failing, so it tries to write for as long as it thinks that it may.
        with of_first.answer(500, lambda request: request.is_write and request.path == SERVICE.path) as tries:
            cluster.delete(SERVICE)
            eventually(lambda: tries.hits)
            with of_first.stall(lambda request: request.is_lease):
                eventually(lambda: SERVICE in cluster)
                assert_follows_the_spec(scene)
        taken_at = next(request.at for request in of_second.requests if request.is_write)
        assert work(of_first)[-1].at < taken_at
        assert (first.metric(LEADER), second.metric(LEADER)) == (0, 1)

        scene.wait_until_settled()
        # The Events follow the status, and no Lease can hold back a request that is already on its way.
        wait_until_idle(second)
        second.send_signal(signal.SIGSTOP)
        eventually(lambda: first.metric(LEADER) == 1)
        assert_heals(scene)
        written = len(work(of_second))
        cluster.delete(SERVICE)
        second.send_signal(signal.SIGCONT)
        eventually(lambda: "Standing by" in second.log() and SERVICE in cluster)
        assert_follows_the_spec(scene)
        assert len(work(of_second)) == written

        holder = cluster[refs.LEASE]["spec"]["holderIdentity"]
        assert second.stop() == 0
        assert cluster[refs.LEASE]["spec"]["holderIdentity"] == holder
