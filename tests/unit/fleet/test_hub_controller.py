"""The hub controller under its own account. The tests stand in for the syncers."""

import asyncio
from unittest.mock import AsyncMock

import pytest

from application_connector.fleet.hub.controller import Controller
from application_connector.fleet.metrics import FleetMetrics
from tests.harness.fleet import policy_ref


def test_an_unforeseen_error_is_named_in_the_status_without_its_text():
    policy, client, cache = policy_ref("base").new(spec={}), AsyncMock(), AsyncMock()
    policy["metadata"]["generation"] = 1
    cache.list.side_effect = [[policy], KeyError("MARKER")]

    with pytest.raises(KeyError), asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        runner.run(Controller(client, cache, cache, FleetMetrics(), 300).run_pass())

    status = client.replace.call_args.args[0]["status"]
    assert (status["state"], "KeyError" in status["description"]) == ("Halted", True)
    assert "MARKER" not in str(status)
