"""The running operator against an API server that misbehaves."""

import pytest

from application_connector.module import refs
from tests.harness.waiting import eventually
from tests.helpers.controller.steps import (
    assert_heals,
    assert_nothing_deleted,
    is_connector_watch,
    seconds,
    wait_until_idle,
)


@pytest.mark.parametrize("code", [410, 500])
def test_a_deletion_that_no_event_told_of_starts_a_pass(cluster, relay, operator, connector, code):
    stray = connector.named("stray", "default")
    stray.create()
    operator.start(server=relay.url, env=seconds(watch=600))
    stray.wait_for("Warning", "Duplicate")
    eventually(lambda: relay.silence_watches(is_connector_watch))
    wait_until_idle(operator)
    passes = operator.metric("application_connector_passes_total")

    stray.delete()
    relay.expire_watches(is_connector_watch, code=code)
    eventually(lambda: operator.metric("application_connector_passes_total") > passes)


def test_what_is_forbidden_is_named_and_takes_nothing_down(cluster, relay, operator, scene):
    cluster.configure_agent()
    operator.start(server=relay.url, env=seconds(retry=0.5))
    scene.wait_until_settled()

    for resource, name in [
        ("horizontalpodautoscalers", ""),
        ("configmaps", refs.SHOOT_INFO.name),
        ("secrets", refs.AGENT_CONFIGURATION.name),
    ]:

        def is_forbidden(request, resource=resource, name=name):
            return f"/{resource}" in request.path and name in f"{request.path} {request.query}"

        eventually(lambda: relay.watches(is_forbidden))
        cluster.mark()
        with relay.answer(403, is_forbidden, message=f"{resource} is forbidden"):
            assert relay.expire_watches(is_forbidden)
            eventually(lambda resource=resource: f"{resource} is forbidden" in str(scene.status()))
            assert scene.status()["state"] != "Ready"
            assert_heals(scene)
        scene.wait_for("Ready")
        assert_nothing_deleted(cluster)
        assert [write for write in cluster.writes() if write.resource == "deployments"] == []
