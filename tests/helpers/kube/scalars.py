"""Scalars on which YAML parsers disagree."""

import json
import subprocess

AMBIGUOUS = "[on, y, 0644, 1e3]"
KUBECTLS_VALUES = [True, True, 420, 1000]


def read_by_kubectl(programs, manifest):
    command = [programs.kubectl, "--kubeconfig=/dev/null", "label", "--local", "-f-", "-ojson", "read=yes"]
    return json.loads(
        subprocess.run(command, input=manifest.encode(), capture_output=True, check=True).stdout
    )
