"""A command loads its kubeconfig once, before it waits for any input."""

import base64
import os
import pty
import subprocess
from contextlib import suppress

import pytest
import yaml

from application_connector.api import names
from application_connector.commands.backup.command import PASSPHRASE_VARIABLE
from application_connector.kube import kinds
from application_connector.kube.objects import Ref
from application_connector.module import refs
from tests.harness.clients import new_client, wait_for_state
from tests.harness.go_manager import data_crds
from tests.harness.program import COMMAND
from tests.harness.relay import Relay
from tests.harness.users_data import application
from tests.harness.waiting import TIMEOUT
from tests.helpers.commands.backup.restore import written
from tests.helpers.commands.backup.scene import ERP_LOGIN, PASSPHRASE

ADD_API = ("app", "add-api", "erp", "Billing", "--url", "https://erp.example.com")


@pytest.fixture
def erp(cluster):
    cluster.install(data_crds({}))
    cluster.apply(application("erp"))


@pytest.fixture
def contexts(cluster, tmp_path):
    """A kubeconfig, a function that switches it to another context, and the server of that context."""
    path, config = tmp_path / "kubeconfig", yaml.safe_load(cluster.kubeconfig.read_text())
    with Relay(cluster) as other:
        [entry], [context] = config["clusters"], config["contexts"]
        config["clusters"].append({"name": "other", "cluster": entry["cluster"] | {"server": other.url}})
        config["contexts"].append({"name": "other", "context": context["context"] | {"cluster": "other"}})
        path.write_text(yaml.safe_dump(config))
        yield path, lambda: path.write_text(yaml.safe_dump(config | {"current-context": "other"})), other


def answer_after_a_switch(contexts, arguments, *answers):
    """Runs it at a terminal, and switches the context at its first prompt."""
    kubeconfig, switch, other = contexts
    ours, theirs = pty.openpty()
    command, screen = [*COMMAND, *arguments, "--kubeconfig", kubeconfig], b""
    env = os.environ | {PASSPHRASE_VARIABLE: ""}
    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env=env, start_new_session=True
    ) as process:
        os.close(theirs)
        for prompt, answer in answers:
            while prompt.encode() not in screen:
                screen += os.read(ours, 4096)
            switch()
            os.write(ours, f"{answer}\n".encode())
        with suppress(OSError):
            while more := os.read(ours, 4096):
                screen += more
    os.close(ours)
    assert process.returncode == 0, screen
    assert [each.path for each in other.requests] == []


def from_a_pipe(cluster, *arguments, stdin=""):
    script = ["bash", "-c", '"$@" --kubeconfig <(cat "$0")', cluster.kubeconfig, *COMMAND, *arguments]
    result = subprocess.run(script, input=stdin, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result


def stored_values(cluster, key):
    secrets = (each.get("data", {}) for each in cluster.list(kinds.SECRET, names.NAMESPACE))
    return [base64.b64decode(data[key]).decode() for data in secrets if key in data]


def test_add_api_keeps_its_cluster_while_it_asks_for_the_password(cluster, erp, contexts):
    answer_after_a_switch(contexts, [*ADD_API, "--basic", "svc"], ("Password: ", "hunter2"))
    assert stored_values(cluster, "password") == ["hunter2"]


def test_add_api_keeps_its_cluster_while_it_waits_for_a_file(cluster, erp, contexts, tmp_path):
    kubeconfig, switch, other = contexts
    os.mkfifo(pipe := tmp_path / "parameters")
    with subprocess.Popen([*COMMAND, *ADD_API, "--parameters", pipe, "--kubeconfig", kubeconfig]) as process:
        with pipe.open("w") as parameters:  # Returns once the command has opened it.
            switch()
            parameters.write("headers: {X-Api-Key: hunter2}")
        assert process.wait(TIMEOUT) == 0
    assert (stored_values(cluster, "headers"), list(other.requests)) == (['{"X-Api-Key": ["hunter2"]}'], [])


def test_backup_keeps_its_cluster_while_it_asks_for_the_passphrase(erp, contexts, tmp_path):
    answers = ("Passphrase: ", PASSPHRASE), ("confirmation: ", PASSPHRASE)
    answer_after_a_switch(contexts, ["backup", "--output", tmp_path / "saved"], *answers)
    assert (tmp_path / "saved").exists()


def test_restore_keeps_its_cluster_while_it_asks_for_the_passphrase(cluster, contexts, tmp_path):
    saved = written(tmp_path / "saved", ERP_LOGIN.new(type="Opaque"))
    answer_after_a_switch(contexts, ["restore", saved], ("Passphrase: ", PASSPHRASE))
    assert cluster.get(ERP_LOGIN)


def test_client_issue_keeps_its_cluster_while_it_asks_for_the_password(module, cluster, contexts, tmp_path):
    cluster.apply(application("erp"))
    answers = ("client.p12: ", "hunter2"), ("confirmation: ", "hunter2")
    answer_after_a_switch(
        contexts, ["client", "issue", "erp", "--p12", "--output", tmp_path / "erp"], *answers
    )
    assert len(cluster.list(refs.APPLICATION_CLIENT)) == 1


def test_add_api_takes_its_kubeconfig_from_a_pipe(cluster, erp):
    from_a_pipe(cluster, *ADD_API, "--basic", "svc", stdin="hunter2\n")
    assert stored_values(cluster, "password") == ["hunter2"]


def test_client_revoke_and_issue_take_their_kubeconfig_from_a_pipe(module, cluster, tmp_path):
    cluster.apply(application("erp"))
    client = cluster.apply(new_client()[0])
    wait_for_state(cluster, client, "Active")

    from_a_pipe(cluster, "client", "revoke", Ref.of(client).name)
    assert cluster[Ref.of(client)]["status"]["state"] == "Revoked"

    from_a_pipe(cluster, "client", "issue", "erp", "--output", tmp_path / "erp")
    states = [each["status"]["state"] for each in cluster.list(refs.APPLICATION_CLIENT)]
    assert sorted(states) == ["Active", "Revoked"]
