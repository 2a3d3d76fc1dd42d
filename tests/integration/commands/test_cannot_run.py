"""Whatever keeps a command from running gives one sentence and exit status 2."""

import pytest

from application_connector.render.helm import HELM_VARIABLE
from tests.harness.program import program
from tests.helpers.commands.cannot_run import assert_one_sentence


@pytest.mark.parametrize("command", [["diff"], ["render", "--domain", "example.com"], ["manifests"]])
def test_a_missing_helm(command, connector, cluster, tmp_path):
    connector.create()
    result = program(*command, on=cluster, env={HELM_VARIABLE: str(tmp_path / "helm")})
    assert_one_sentence(result, "install Helm")
