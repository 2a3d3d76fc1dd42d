"""What the sandbox tells the person at the terminal."""

import shlex
import time
from collections.abc import Collection, Mapping
from pathlib import Path

from rich.text import Text

from application_connector.api import names
from application_connector.api.reasons import ConditionType
from application_connector.kube.objects import Object
from application_connector.sandbox import programs
from application_connector.sandbox.control_plane import ControlPlane
from application_connector.sandbox.node import FAIL_ANNOTATION
from application_connector.screen import Screen

_COLOURS = {"True": "green", "Ready": "green", "Complete": "green", "Halted": "red", "Error": "red"}
_SUMMARIES = (ConditionType.READY, ConditionType.INSTALLED)
_CONNECTOR = f"applicationconnector/{names.DEFAULT_RESOURCE}"
_DEBUG_LOGS = '{"spec":{"appGateway":{"logLevel":"debug"}}}'
_THINGS_TO_TRY = {
    "Look around": "get applicationconnectors,deployments,pods",
    "Crash some pods": f"annotate pods -l app={names.GATEWAY} {FAIL_ANNOTATION}=CrashLoopBackOff",
    "Let them recover": f"annotate pods -l app={names.GATEWAY} {FAIL_ANNOTATION}-",
    "Watch it heal": f"delete deployment {names.GATEWAY}",
    "Change a setting": f"patch {_CONNECTOR} --type merge -p '{_DEBUG_LOGS}'",
    "Switch the agent on": f"create secret generic {names.AGENT_CONFIGURATION_SECRET}",
    "Uninstall": f"delete {_CONNECTOR}",
}


class Display:
    starting = "Starting the control plane..."
    closing = "Ctrl-C stops the sandbox and removes its files."
    simulated_node = "the node: pods are reported as running, but no container runs and no traffic flows"

    def __init__(self) -> None:
        self._screen = Screen()
        self._began = time.monotonic()
        self._shown: dict[str, tuple[str, str]] = {}

    def introduce(self, without: Collection[str]) -> None:
        self.describe(without)
        self._say(f"\n{self.starting}")

    def describe(self, without: Collection[str]) -> None:
        self._say(
            ("Real       ", "bold"),
            f"{programs.ETCD}, and the API server and controllers of {programs.KUBERNETES}, on loopback;\n"
            "           the operator, under its own ServiceAccount",
        )
        self._say(
            ("Simulated  ", "bold"),
            f"{self.simulated_node};\n"
            "           Istio and cert-manager: stand-in CRDs, and an issuer that signs real certificates;\n"
            "           Istio's ingress pod and Eventing's publisher: objects that serve nothing",
        )
        if without:
            self._say(("Left out   ", "bold"), ", ".join(sorted(without)))

    def control_plane_is_up(self, plane: ControlPlane) -> None:
        self._say(f"It serves {plane.url}; its kubeconfig is {plane.kubeconfig}\n")
        self._began = time.monotonic()

    def show(self, connector: Object | None) -> None:
        """Prints the conditions that have changed, and the state if it has."""
        status = (connector or {}).get("status", {})
        printed: set[str] = set()
        # The summaries go last, and repeat the message of the part that decides them.
        for entry in sorted(status.get("conditions", []), key=lambda entry: entry["type"] in _SUMMARIES):
            message = "" if entry["message"] in printed else entry["message"]
            printed.add(message)
            self._show_change(entry["type"], entry["status"], entry["reason"], message)
        if not connector:
            self._shown = {key: shown for key, shown in self._shown.items() if key == "State"}
            self._show_change("State", "Absent", "", "There is no ApplicationConnector.")
        elif "state" in status:
            self._show_change("State", status["state"], "", "")

    def conclude(self, status: Object) -> None:
        state = status.get("state", "not reported")
        self._say("\nThe module is ", (state, f"bold {_COLOURS.get(state, 'yellow')}"), ".")
        if state != "Ready" and status.get("description"):
            self._say(status["description"])
        if state == "Ready" and status.get("gatewayURL"):
            self._say(f"On a real cluster it would serve {status['gatewayURL']}")

    def catalog_is_up(self, url: str) -> None:
        self._say(f"\nThe catalog, with sample Applications, is at {url}")

    def suggest(self, plane: ControlPlane, log: Path, left_out: Mapping[str, Path], connector: Path) -> None:
        """`left_out` and `connector` are manifests."""
        commands = {
            purpose: f"kubectl -n {names.NAMESPACE} {rest}" for purpose, rest in _THINGS_TO_TRY.items()
        }
        commands["Install again"] = _apply(connector)
        commands["Read the operator's log"] = f"tail -f {shlex.quote(str(log))}"
        self._offer(plane, {"KUBECONFIG": plane.kubeconfig}, left_out, commands)

    def _offer(
        self,
        plane: ControlPlane,
        variables: Mapping[str, object],
        left_out: Mapping[str, Path],
        commands: dict[str, str],
    ) -> None:
        additions = {f"Add {name}": _apply(manifest) for name, manifest in left_out.items()}
        self._say("\nIn another terminal:\n")
        for name, value in variables.items():
            self._say(f"  export {name}={shlex.quote(str(value))}")
        self._say(f'  export PATH={shlex.quote(str(plane.programs.kubectl.parent))}:"$PATH"')
        for purpose, command in (additions | commands).items():
            self._say((f"  # {purpose}\n", "dim"), f"  {command}")
        self._say(f"\n{self.closing}\n")

    def _show_change(self, subject: str, value: str, reason: str, message: str) -> None:
        if self._shown.get(subject) == (value, reason):
            return
        self._shown[subject] = (value, reason)
        detail = "" if value == "True" else ": ".join(filter(None, [reason, message]))
        self._say(
            (f"{time.monotonic() - self._began:6.1f}s  ", "dim"),
            (f"{subject:<18} ", "bold" if subject == "State" else ""),
            (value, _COLOURS.get(value, "yellow")),
            f"  {detail}".rstrip(),
        )

    def _say(self, *parts: str | tuple[str, str]) -> None:
        self._screen.show(Text.assemble(*parts))


def _apply(manifest: Path) -> str:
    return f"kubectl apply -f {shlex.quote(str(manifest))}"
