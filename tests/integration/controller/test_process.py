"""What the process asks for, shows and says."""

import socket

import pytest

from application_connector.sandbox.workspace import LOOPBACK
from tests.helpers.controller.steps import seconds


@pytest.mark.parametrize(
    ("flag", "env", "said"),
    [
        ("--kubeconfig=absent", {}, "There is no kubeconfig at absent"),
        ("--context=elsewhere", {}, "has no context elsewhere"),
        ("--metrics-bind-address={busy}", {}, "Cannot listen on {busy}"),
        ("--metrics-bind-address=8080", {}, "no address to listen on"),
        ("--zap-log-level=loud", {}, "'loud' is no log level"),
        ("--leader-elect", seconds(lease="1m"), "LEASE_SECONDS is '1m'"),
    ],
)
def test_a_bad_start_gets_one_sentence(operator, flag, env, said):
    with socket.create_server((LOOPBACK, 0)) as taken:
        busy = f"{LOOPBACK}:{taken.getsockname()[1]}"
        assert operator.start(flag.format(busy=busy), env=env).wait() == 2
    [line] = operator.log().splitlines()
    assert said.format(busy=busy) in line
