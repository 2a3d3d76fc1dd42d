"""All that a command prints takes one way out, which keeps text as text and tells of a failed write."""

import os

from tests.helpers.commands.output import in_a_shell


def test_a_closed_pipe_ends_quietly_and_is_no_finding(connector, cluster):
    connector.create()
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        for line in ("--help", f"status --kubeconfig={cluster.kubeconfig}"):
            result = in_a_shell(line, stdout=pipe)
            assert (result.returncode, result.stderr) == (141, ""), line
