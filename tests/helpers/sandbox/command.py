import os
import re
import signal
import subprocess
import sys
from contextlib import suppress

import psutil

from tests.harness.waiting import eventually_passes

USERS_KUBECONFIG = "not even YAML: ["
RUNNING = "Ctrl-C stops the sandbox"


class Sandbox:
    def __init__(self, folder, *arguments):
        self.scratch = folder / "tmp"
        self.scratch.mkdir()
        self.users_kubeconfig = folder / "config"
        self.users_kubeconfig.write_text(USERS_KUBECONFIG)
        self._output = folder / "output"
        with self._output.open("w") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "application_connector", "sandbox", *arguments],
                env=os.environ | {"TMPDIR": str(self.scratch), "KUBECONFIG": str(self.users_kubeconfig)},
                stdout=output,
                stderr=output,
                process_group=0,
                preexec_fn=_heed_signals,
            )

    @property
    def output(self):
        return self._output.read_text()

    def wait_for(self, pattern, after=0):
        def is_printed():
            assert re.search(pattern, self.output[after:]), self.output

        def has_ended():
            assert self.process.poll() is None, self.output

        eventually_passes(is_printed, 120, give_up=has_ended)

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)


def _heed_signals():
    # A test run in the background or under nohup would pass on that they are ignored.
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
