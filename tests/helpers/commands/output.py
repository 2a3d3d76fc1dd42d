import os
import subprocess

from tests.harness.program import COMMAND


def in_a_shell(line, **options):
    # Buffered as for a user, or no write would be left to fail at exit.
    env = {key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"}
    command = ["sh", "-c", f'exec "$@" {line}', "sh", *COMMAND]
    return subprocess.run(command, env=env, stderr=subprocess.PIPE, text=True, timeout=60, **options)
