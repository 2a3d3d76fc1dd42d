"""The default image and URLs lead nowhere, and the commands that use them say so."""

import pytest
from typer.testing import CliRunner

from application_connector import __version__
from application_connector.commands import program as commands

IMAGE = f"ghcr.io/kyma-project/application-connector-operator:{__version__}"
WARNING = f"Warning: The image {IMAGE} is not published"


def invoke(*arguments):
    result = CliRunner().invoke(commands.app, list(arguments), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def test_manifests_prints_the_same_and_warns(programs):
    default, named = invoke("manifests"), invoke("manifests", f"--image={IMAGE}")
    assert (default.stdout, named.stderr) == (named.stdout, "")
    assert default.stderr.startswith(WARNING)


@pytest.mark.parametrize(
    ("given", "warning"),
    [("--base-url=https://example.com", WARNING), (f"--image={IMAGE}", "pass --base-url")],
)
def test_module_build_warns_of_each_default(given, warning, programs, tmp_path):
    [line] = invoke("module", "build", f"--output={tmp_path}", given).stderr.splitlines()
    assert warning in line


@pytest.mark.private_cluster
def test_fleet_init_warns_until_the_hub_runs_another_image(cluster):
    init = ("fleet", "init", f"--kubeconfig={cluster.kubeconfig}")
    assert invoke(*init).stderr.startswith(WARNING)
    assert invoke(*init, "--image=example.com/operator").stderr + invoke(*init).stderr == ""
