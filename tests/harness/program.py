"""The program, run as a user runs it."""

import os
import subprocess
import sys

COMMAND = (sys.executable, "-m", "application_connector")


def program(*arguments, on=None, env=None, stdin=""):
    """Returns the CompletedProcess. `on` is a cluster, which it reaches as an admin."""
    kubeconfig = {"KUBECONFIG": str(on.kubeconfig)} if on else {}
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        env=os.environ | kubeconfig | (env or {}),
        capture_output=True,
        text=True,
        timeout=120,
    )
