"""Whatever keeps a command from running gives one sentence and exit status 2."""

import pytest

from tests.harness.program import program


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_the_shells_get_a_completion_script(shell):
    result = program(env={"_APPLICATION_CONNECTOR_COMPLETE": f"source_{shell}"})
    assert f"_APPLICATION_CONNECTOR_COMPLETE=complete_{shell}" in result.stdout


def test_commands_and_options_are_completed():
    def completions(line):
        words = {"COMP_WORDS": f"application-connector {line}", "COMP_CWORD": str(len(line.split()))}
        return program(env={"_APPLICATION_CONNECTOR_COMPLETE": "complete_bash"} | words).stdout.split()

    assert sorted(completions("di")) == ["diagnose", "diff"]
    assert completions("status --wa") == ["--watch"]
