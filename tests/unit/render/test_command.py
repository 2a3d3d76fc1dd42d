"""`application-connector render`, and the examples."""

import os
import subprocess
import sys

from application_connector.render.helm import HELM_VARIABLE


def test_without_any_helm_the_program_says_so_and_exits_2(tmp_path):
    environment = os.environ | {"PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), HELM_VARIABLE: ""}
    command = [sys.executable, "-m", "application_connector", "render", "--domain", "example.com"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (2, "")
    [line] = result.stderr.splitlines()
    assert "install Helm" in line
