"""Whatever keeps a command from running gives one sentence and exit status 2."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from application_connector.sandbox.workspace import LOOPBACK, free_port
from tests.harness.program import program
from tests.helpers.commands.cannot_run import assert_one_sentence

PASSPHRASE = {"APPLICATION_CONNECTOR_PASSPHRASE": "long enough to pass"}


@pytest.fixture
def commands(connector, cluster, tmp_path):
    connector.create(domainName="example.com")
    assert program("backup", "--output", tmp_path / "saved", on=cluster, env=PASSPHRASE).returncode == 0
    return [
        ["status"],
        ["status", "--watch"],
        ["diff"],
        ["rollback"],
        ["diagnose"],
        ["gather", "--output", tmp_path / "archive"],
        ["backup", "--output", tmp_path / "backup"],
        ["restore", tmp_path / "saved"],
    ]


def test_no_cluster_a_wrong_context_and_a_missing_permission(commands, cluster, tmp_path):
    nobody = cluster.plane.service_account_token("default", "default")
    nowhere = f"https://{LOOPBACK}:{free_port()}"
    situations = {
        "is unreachable": ["--kubeconfig", cluster.plane.write_kubeconfig("away", nobody, nowhere)],
        "has no context other": ["--kubeconfig", cluster.kubeconfig, "--context", "other"],
        "grant that permission": ["--kubeconfig", cluster.plane.write_kubeconfig("nobody", nobody)],
    }
    cases = [(words, [*command, *options]) for words, options in situations.items() for command in commands]
    cases.append(("There is no kubeconfig", ["status", "--kubeconfig", tmp_path / "absent"]))

    with ThreadPoolExecutor(2) as pool:
        results = pool.map(lambda case: program(*case[1], env=PASSPHRASE), cases)
    for (words, _), result in zip(cases, results, strict=True):
        assert_one_sentence(result, words)
    assert [path.name for path in tmp_path.iterdir()] == ["saved"]
