"""A command that is told to end leaves no key and no draft."""

import base64
import os
import signal
import subprocess

import pytest
import yaml

from application_connector.pki import issuing
from tests.harness.program import COMMAND
from tests.harness.relay import Relay
from tests.harness.waiting import TIMEOUT, eventually


def with_embedded_key(cluster, server):
    path = cluster.plane.write_kubeconfig("embedded", cluster.plane.admin_token, server)
    config, pair = yaml.safe_load(path.read_text()), issuing.issue(common_name="admin")
    for field, pem in {"certificate": pair.certificate_pem, "key": pair.key_pem}.items():
        config["users"][0]["user"][f"client-{field}-data"] = base64.b64encode(pem.encode()).decode()
    path.write_text(yaml.safe_dump(config))
    return path


def end(command, folder, is_under_way, number, on_sigint=signal.SIG_DFL):
    """Returns what it printed as errors, and what is left in the folder, which is also its TMPDIR."""
    with subprocess.Popen(
        [*COMMAND, *command],
        env=os.environ | {"TMPDIR": str(folder)},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: (signal.signal(signal.SIGINT, on_sigint), signal.signal(number, signal.SIG_DFL)),
    ) as process:
        try:
            eventually(is_under_way)
            assert list(folder.iterdir())
            process.send_signal(number)
            errors = process.communicate(timeout=TIMEOUT)[1]
        finally:
            process.kill()
    assert process.returncode == -number
    return errors.decode().strip(), list(folder.iterdir())


@pytest.mark.parametrize(
    ("command", "number", "on_sigint"),
    [
        (["backup", "--no-secrets"], signal.SIGTERM, signal.SIG_DFL),
        (["backup", "--no-secrets"], signal.SIGTERM, signal.SIG_IGN),
        (["gather"], signal.SIGHUP, signal.SIG_DFL),
    ],
    ids=["backup", "backup in the background", "gather"],
)
def test_no_draft_and_no_key_stays(shared_cluster, tmp_path, command, number, on_sigint):
    with Relay(shared_cluster) as relay, relay.stall():
        options = ["--output", tmp_path / "out", "--kubeconfig", with_embedded_key(shared_cluster, relay.url)]
        assert end([*command, *options], tmp_path, lambda: relay.requests, number, on_sigint) == ("", [])
