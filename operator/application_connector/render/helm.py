"""Runs `helm template`: one isolated process for each render, with a deadline. There are no Helm releases."""

import asyncio
import contextlib
import json
import os
import re
import signal
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any

from pyhelm3 import Command, Error

from application_connector.api.names import MIN_KUBERNETES_VERSION
from application_connector.errors import ExplainedError
from application_connector.kube.documents import UnreadableError, load_documents
from application_connector.kube.encoding import encode_json
from application_connector.kube.objects import Object

HELM_VARIABLE = "APPLICATION_CONNECTOR_HELM"

_RELEASE = "application-connector"
_NOWHERE = "/nonexistent"
_ISOLATION = {
    "KUBECONFIG": os.devnull,
    "HELM_PLUGINS": _NOWHERE,
    "HELM_CACHE_HOME": _NOWHERE,
    "HELM_CONFIG_HOME": _NOWHERE,
    "HELM_DATA_HOME": _NOWHERE,
}
_CHOOSE_HELM = f"install Helm 3 or 4, or set {HELM_VARIABLE} to its path"


class RenderError(ExplainedError):
    """Helm is missing, failed or did not finish."""


class Helm:
    def __init__(self, executable: str | None = None, deadline: float = 30) -> None:
        self.executable = executable or os.environ.get(HELM_VARIABLE) or "helm"
        self.deadline = deadline

    async def template(self, chart: Path, values: dict[str, Any], *, namespace: str) -> list[Object]:
        command = _Command(self.executable, self.deadline)
        try:
            await command.template(_RELEASE, chart, values, namespace=namespace)
        except TimeoutError:
            raise RenderError(
                f"{self.executable} did not render the chart {chart.name} within {self.deadline:g} s; "
                "check that it works and that the machine has CPU to spare."
            ) from None
        except OSError as error:
            raise RenderError(f"Cannot run {self.executable} ({error.strerror}); {_CHOOSE_HELM}.") from error
        except Error as error:
            raise RenderError(
                f"{self.executable} could not render the chart {chart.name} ({_reason(error)}); "
                f"correct what it names, or {_CHOOSE_HELM}."
            ) from error
        # pyhelm3's result is lazy. Its parser differs from kubectl's, and takes as long as helm itself.
        return self._objects_in(command.output)

    def _objects_in(self, output: bytes) -> list[Object]:
        # An empty answer must never pass for "nothing is wanted", which would prune everything.
        with contextlib.suppress(UnreadableError, UnicodeError):
            objects = load_documents(output)
            if objects and all(isinstance(obj, dict) and "kind" in obj for obj in objects):
                return objects
        raise RenderError(f"{self.executable} printed no Kubernetes objects; {_CHOOSE_HELM}.")


class _Command(Command):  # type: ignore[misc]
    """Starts helm without pyhelm3's shell, so that a timeout or a cancellation really ends it."""

    def __init__(self, executable: str, deadline: float) -> None:
        super().__init__(executable=executable)
        self._deadline = deadline
        self.output = b""

    async def run(self, command: list[str | Path], values: bytes) -> bytes:
        # Helm reads the values as YAML, which refuses the escapes that pyhelm3 writes for an emoji.
        values = encode_json(json.loads(values))
        process = self._start(command)
        try:
            async with asyncio.timeout(self._deadline):
                self.output, stderr = await asyncio.to_thread(process.communicate, values)
        except BaseException:
            # The whole group, since `helm` is often a wrapper script.
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            await asyncio.to_thread(process.wait)
            raise
        if process.returncode:
            raise Error(process.returncode, self.output, stderr.decode(errors="replace").encode())
        return self.output

    def _start(self, command: list[str | Path]) -> Popen[bytes]:
        # asyncio's subprocess would leave the process group running if it were cancelled while starting.
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("HELM_")}
        return Popen(
            # Otherwise an old Helm assumes an old Kubernetes, which the manager's chart refuses.
            [self._executable, *command, f"--kube-version={MIN_KUBERNETES_VERSION}"],
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            env=inherited | _ISOLATION,
            process_group=0,
        )


def _reason(error: Error) -> str:
    text = str(error).partition("Use --debug flag")[0]
    # Warnings may come first, and would crowd the reason out.
    text = re.split("^Error: ", text, maxsplit=1, flags=re.MULTILINE)[-1]
    return " ".join(text.split())[:500] or f"exit status {error.returncode}"
