"""/healthz fails only when a restart would help."""

import time

from tests.harness.waiting import eventually
from tests.helpers.controller.steps import SERVICE, is_connector_watch, seconds


def test_a_deaf_operator_is_unhealthy_but_not_one_that_is_cut_off(relay, operator, scene):
    operator.start(server=relay.url, env=seconds(stuck=3, watch=1, request=3, retry=1))
    scene.wait_until_settled()

    for is_deaf in (is_connector_watch, lambda request: request.is_watch and "/services" in request.path):
        eventually(lambda: operator.probe("/healthz") == 200)
        with relay.stall(is_deaf):
            eventually(lambda: operator.probe("/healthz") == 503)
            assert operator.probe("/readyz") == 200

    eventually(lambda: operator.probe("/healthz") == 200)
    with relay.stall() as outage:
        relay.silence_watches()
        checks = 0
        while checks < 3:
            assert operator.probe("/healthz") == 200
            checks = sum(request.path == "/readyz" for request in outage.hits)
            time.sleep(0.1)


def test_a_stuck_pass_is_unhealthy_and_sigterm_still_ends_it(cluster, relay, operator, scene):
    operator.start(server=relay.url, env=seconds(stuck=2, watch=600, request=600))
    scene.wait_until_settled()
    quiet_until = time.monotonic() + 4
    while time.monotonic() < quiet_until:
        eventually(lambda: operator.probe("/healthz") == 200, 5)
        time.sleep(0.2)

    relay.stall(lambda request: request.is_write)
    cluster.delete(SERVICE)
    eventually(lambda: operator.probe("/healthz") == 503)
    assert operator.stop() == 0
