"""`application-connector sandbox --fleet`, run as people run it."""

import os
import re
import shlex
import signal
import subprocess

import pytest

from tests.harness.program import COMMAND
from tests.harness.waiting import eventually, eventually_passes
from tests.helpers.sandbox.command import RUNNING, Sandbox, is_alive


@pytest.mark.timeout(400)
def test_the_sample_rolls_out_the_things_to_try_work_and_nothing_is_left(programs, tmp_path):
    sandbox = Sandbox(tmp_path, "--fleet")
    try:
        sandbox.wait_for("Cluster canary")
        sandbox.wait_for(RUNNING)
        assert re.search(r"Soaking.*sample +Complete +\w+ +2/2", sandbox.output, re.DOTALL)
        exports = re.findall(r"^  (export .*)", sandbox.output, re.MULTILINE)
        things = dict(re.findall(r"^  # (.*)\n  (.*)", sandbox.output, re.MULTILINE))

        def attempt(command):
            env = os.environ | {"KUBECACHEDIR": str(tmp_path / "cache"), "KUBERC": "off"}
            script = "\n".join([*exports, command])
            return subprocess.run(["sh", "-c", script], env=env, capture_output=True, text=True, timeout=90)

        def has_no_problem():
            diagnosis = attempt(f'{shlex.join(COMMAND)} diagnose --kubeconfig "$CANARY"')
            assert diagnosis.returncode == 0, diagnosis

        eventually_passes(has_no_problem)
        *changes, undo = things.values()
        for command in changes:
            assert attempt(command).returncode == 0, command
        sandbox.wait_for("Halted at wave 1, because canary")
        status = attempt(things["Look around"])
        assert status.returncode == 1
        assert re.search(r"production +sample +Setting/appGateway.proxyTimeout +Overridden", status.stdout)
        assert attempt(undo).returncode == 0

        descendants = sandbox.descendants()
        os.killpg(sandbox.process.pid, signal.SIGINT)
        assert sandbox.process.wait() == 0, sandbox.output
        eventually(lambda: not any(map(is_alive, descendants)))
        assert list(sandbox.scratch.iterdir()) == []
    finally:
        sandbox.process.kill()
        sandbox.process.wait()
