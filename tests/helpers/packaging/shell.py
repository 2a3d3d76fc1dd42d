"""Running other programs from the packaging tests."""

import subprocess


def output_of(*command, **options):
    """What the command printed. It must succeed."""
    __tracebackhide__ = True
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, **options)
    assert result.returncode == 0, f"{command} ended with {result.returncode}\n{result.stdout}{result.stderr}"
    return result.stdout
