"""Credential plugins: programs such as kubelogin, which print a token or a client certificate."""

import base64
import json
import math
import os
import selectors
import shutil
import signal
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired
from typing import Literal

from pydantic import AwareDatetime, ConfigDict
from pydantic.alias_generators import to_camel

from application_connector.errors import printable
from application_connector.kube.errors import CredentialsError
from application_connector.kube.kubeconfig.schema import ClusterSection, ExecSection, Section, first_document
from application_connector.kube.rest_config import Identity, bearer

ATTENDED_SECONDS = 300
"""The deadline at a terminal, where somebody may be typing or logging in with a browser."""
UNATTENDED_SECONDS = 60
_LARGEST_OUTPUT = 1024 * 1024
_POLL_SECONDS = 0.1
_GROUP = "client.authentication.k8s.io"
_RUN_IT = "run it by hand to see why"


class _ExecStatus(Section):
    model_config = ConfigDict(alias_generator=to_camel)

    token: str = ""
    client_certificate_data: str = ""
    client_key_data: str = ""
    expiration_timestamp: AwareDatetime | None = None


class _ExecCredential(Section):
    model_config = ConfigDict(alias_generator=to_camel)

    api_version: str = ""
    kind: Literal["ExecCredential"] = "ExecCredential"
    status: _ExecStatus = _ExecStatus()


def cluster_info(cluster: ClusterSection, certificate_authority: bytes | None) -> dict[str, object]:
    """The cluster's part of KUBERNETES_EXEC_INFO, for a plugin with `provideClusterInfo`."""
    info = cluster.model_dump(
        by_alias=True,
        exclude_defaults=True,
        exclude={"certificate_authority", "certificate_authority_data", "extensions"},
    )
    if certificate_authority:
        info["certificate-authority-data"] = base64.b64encode(certificate_authority).decode()
    configs = (each.extension for each in cluster.extensions if each.name == f"{_GROUP}/exec")
    return info | {"config": next(configs, None)}


@dataclass(frozen=True, repr=False)
class ExecPlugin:
    command: str
    section: ExecSection
    cluster: dict[str, object]

    def __post_init__(self) -> None:
        if not self.command:
            raise ValueError("its user's exec has no command")
        if self.section.api_version not in (f"{_GROUP}/v1", f"{_GROUP}/v1beta1"):
            raise ValueError(f"its user's exec.apiVersion is neither {_GROUP}/v1 nor v1beta1")
        if self.section.interactive_mode not in ("", "Never", "IfAvailable", "Always"):
            raise ValueError("its user's exec.interactiveMode is not Never, IfAvailable or Always")

    def run(self, cancelled: threading.Event) -> Identity:
        at_terminal = _has_terminal()
        with self._start(own_group=not at_terminal) as process:
            try:
                output = self._wait(
                    process, ATTENDED_SECONDS if at_terminal else UNATTENDED_SECONDS, cancelled
                )
            except BaseException:
                with suppress(ProcessLookupError, PermissionError):
                    (os.kill if at_terminal else os.killpg)(process.pid, signal.SIGKILL)
                raise
        if process.returncode:
            raise self._failure(f"failed with exit status {process.returncode}; log in again, or {_RUN_IT}")
        return self._identity(output)

    def _start(self, *, own_group: bool) -> Popen[bytes]:
        """Its own process group lets us kill the plugin's children, but cuts it off from the terminal."""
        section = self.section
        interactive = section.interactive_mode != "Never" and os.isatty(0)
        if section.interactive_mode == "Always" and not interactive:
            raise self._failure("has interactiveMode Always, and standard input is no terminal; use one")
        spec = {"interactive": interactive} | (
            {"cluster": self.cluster} if section.provide_cluster_info else {}
        )
        request = {"apiVersion": section.api_version, "kind": "ExecCredential", "spec": spec}
        variables = {each.name: each.value for each in section.env}
        # Looked up in our PATH, not in one that `env` sets.
        program = self.command if os.sep in self.command else shutil.which(self.command)
        if not program or not os.path.lexists(program):
            raise self._failure(f"is not installed; {' '.join(section.install_hint.split()) or 'install it'}")
        try:
            return Popen(
                [self.command, *section.args],
                executable=program,
                env=os.environ | variables | {"KUBERNETES_EXEC_INFO": json.dumps(request)},
                stdin=None if interactive else DEVNULL,
                stdout=PIPE,
                process_group=0 if own_group else None,
            )
        except (OSError, ValueError, TypeError) as error:
            raise self._failure(f"cannot be started ({error}); {_RUN_IT}") from error

    def _wait(self, process: Popen[bytes], seconds: float, cancelled: threading.Event) -> bytes:
        assert process.stdout
        output, deadline = b"", time.monotonic() + seconds
        with selectors.DefaultSelector() as selector:
            selector.register(process.stdout, selectors.EVENT_READ)
            while time.monotonic() < deadline and not cancelled.is_set():
                if not selector.select(_POLL_SECONDS):
                    continue
                output += (chunk := os.read(process.stdout.fileno(), _LARGEST_OUTPUT))
                if len(output) > _LARGEST_OUTPUT:
                    raise self._failure(f"printed more than {_LARGEST_OUTPUT >> 20} MiB; {_RUN_IT}")
                if not chunk:
                    with suppress(TimeoutExpired):
                        process.wait(_POLL_SECONDS)
                        return output
        raise self._failure(f"did not finish within {seconds} s; {_RUN_IT}")

    def _identity(self, output: bytes) -> Identity:
        try:
            answer = _ExecCredential.model_validate(first_document(output))
        except ValueError:
            # Not chained, since the error quotes the output.
            raise self._failure(f"printed no ExecCredential; {_RUN_IT}") from None
        if answer.api_version != self.section.api_version:
            raise self._failure(
                f"answered in {answer.api_version or 'no apiVersion'}, not in {self.section.api_version}; "
                "update it, or exec.apiVersion in the kubeconfig"
            )
        status = answer.status
        certificate, key = status.client_certificate_data.encode(), status.client_key_data.encode()
        authorization = bearer(status.token)
        if bool(certificate) != bool(key) or not (authorization or key):
            raise self._failure(f"gave neither a token nor a certificate with its key; {_RUN_IT}")
        expires_at = status.expiration_timestamp.timestamp() if status.expiration_timestamp else math.inf
        return Identity(authorization, (certificate, key) if key else None, expires_at)

    def _failure(self, what: str) -> CredentialsError:
        return CredentialsError(printable(f"The credential plugin {self.command} {what.rstrip('.')}."))


def _has_terminal() -> bool:
    try:
        os.close(os.open(os.ctermid(), os.O_RDONLY))
    except OSError:
        return os.isatty(0)
    return True
