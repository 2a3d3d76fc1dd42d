"""The operator, or a process of the fleet, as a child under its own ServiceAccount."""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.kube.objects import Ref
from application_connector.render.helm import HELM_VARIABLE
from application_connector.sandbox.control_plane import ControlPlane
from application_connector.sandbox.programs import HELM
from application_connector.sandbox.workspace import LOOPBACK, Child, free_port

_MANAGER = kinds.SERVICE_ACCOUNT.named(names.MANAGER, names.NAMESPACE)


class OperatorProcess:
    def __init__(
        self, plane: ControlPlane, name: str, command: Sequence[str] = ("run",), account: Ref = _MANAGER
    ) -> None:
        self.name, self.command, self.account = name, command, account
        self._plane = plane
        self._probe_address = f"{LOOPBACK}:{free_port()}"
        self._metrics_address = f"{LOOPBACK}:{free_port()}"

    def write_kubeconfig(self, server: str | None = None) -> Path:
        token = self._plane.service_account_token(self.account.name, self.account.namespace)
        return self._plane.write_kubeconfig(self.name, token, server)

    def command_line(self) -> list[str]:
        return [
            *(sys.executable, "-m", "application_connector", *self.command),
            f"--health-probe-bind-address={self._probe_address}",
            f"--metrics-bind-address={self._metrics_address}",
        ]

    def spawn(self, *arguments: str, env: Mapping[str, str] = {}, kubeconfig: Path | None = None) -> Child:
        kubeconfig = kubeconfig or self.write_kubeconfig()
        command = [*self.command_line(), f"--kubeconfig={kubeconfig}", *arguments]
        ours = {
            "KUBECONFIG": str(kubeconfig),
            "TMPDIR": str(self._plane.workspace.directory),
            HELM_VARIABLE: str(HELM.program("helm")),
        }
        return self._plane.workspace.spawn(self.name, command, {**os.environ, **ours, **env})
