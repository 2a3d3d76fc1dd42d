"""What the sandbox tells the person at the terminal."""

import json
import shlex
import sys
import time
from collections.abc import Collection, Mapping
from pathlib import Path

from rich.text import Text

from application_connector.api import names
from application_connector.api.reasons import ConditionType
from application_connector.fleet import names as fleet_names
from application_connector.fleet.overview import PENDING, Overview
from application_connector.fleet.overview_view import fleet_screen
from application_connector.kube.objects import Object
from application_connector.sandbox import programs, stand_ins
from application_connector.sandbox.control_plane import ControlPlane
from application_connector.sandbox.ingress import Ingress
from application_connector.sandbox.node import BROKEN_TAG, FAIL_ANNOTATION
from application_connector.sandbox.stand_in_validator import PublishedEvent
from application_connector.screen import Screen

_COLOURS = {"True": "green", "Ready": "green", "Complete": "green", "Halted": "red", "Error": "red"}
_SUMMARIES = (ConditionType.READY, ConditionType.INSTALLED)
_PROGRAM = f"{shlex.quote(sys.executable)} -m application_connector"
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
_MAX_EVENT_LENGTH = 300
_SEND = (
    'curl -i --connect-to "::$INGRESS" --cacert erp/server-ca.crt --cert erp/client.crt --key erp/client.key'
    " \\\n    -H 'ce-specversion: 1.0' -H 'ce-type: order.created.v1' -H 'ce-source: erp' -H 'ce-id: 1'"
    " \\\n    -H 'content-type: application/json' -d '{\"order\": 42}'"
    f" https://{names.gateway_host(stand_ins.DOMAIN)}/erp/events"
)
CANARY, PRODUCTION = "canary", "production"
POLICY = fleet_names.POLICY.named("sample", fleet_names.HUB_NAMESPACE)


class Display:
    starting = "Starting the control plane..."
    closing = "Ctrl-C stops the sandbox and removes its files."
    simulated_node = "the node: pods are reported as running, but no container runs and no traffic flows"
    ingress = ""

    def __init__(self) -> None:
        self._screen = Screen()
        self._began = time.monotonic()
        self._shown: dict[str, tuple[str, str]] = {}

    def introduce(self, without: Collection[str]) -> None:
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
        if self.ingress:
            self._say(("Ingress    ", "bold"), self.ingress)
        self._say(f"\n{self.starting}")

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
            self._show_change("State", status["state"])

    def conclude(self, status: Object) -> None:
        state = status.get("state", "not reported")
        self._say("\nThe module is ", (state, f"bold {_COLOURS.get(state, 'yellow')}"), ".")
        if state != "Ready" and status.get("description"):
            self._say(status["description"])
        if state == "Ready" and status.get("gatewayURL"):
            self._say(f"On a real cluster it would serve {status['gatewayURL']}")

    def catalog_is_up(self, url: str) -> None:
        self._say(f"\nThe catalog, with sample Applications, is at {url}")

    def suggest(self, plane: ControlPlane, left_out: Mapping[str, Path], connector: Path) -> None:
        """`left_out` and `connector` are manifests."""
        kubectl, operator = f"kubectl -n {names.NAMESPACE}", plane.children["operator"]
        commands = {purpose: f"{kubectl} {rest}" for purpose, rest in _THINGS_TO_TRY.items()}
        commands["Install again"] = _apply(connector)
        commands["Read the operator's log"] = f"tail -f {shlex.quote(str(operator.log_file))}"
        self._offer({"KUBECONFIG": plane.kubeconfig}, left_out, commands)

    def _offer(
        self, variables: Mapping[str, object], left_out: Mapping[str, Path], commands: dict[str, str]
    ) -> None:
        kubectl = programs.KUBERNETES.program("kubectl")
        additions = {f"Add {name}": _apply(manifest) for name, manifest in left_out.items()}
        self._say("\nIn another terminal:\n")
        for name, value in variables.items():
            self._say(f"  export {name}={shlex.quote(str(value))}")
        self._say(f'  export PATH={shlex.quote(str(kubectl.parent))}:"$PATH"')
        for purpose, command in (additions | commands).items():
            self._say((f"  # {purpose}\n", "dim"), f"  {command}")
        self._say(f"\n{self.closing}\n")

    def _show_change(self, subject: str, value: str, reason: str = "", message: str = "") -> None:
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


class TrafficDisplay(Display):
    simulated_node = "the node: pods are reported as running, but no container runs"
    ingress = (
        "real Envoy, configured by a simulated istiod;\n"
        "           behind it, stand-ins for Kyma's validator and event publisher deliver nothing"
    )

    def suggest_traffic(self, plane: ControlPlane, ingress: Ingress, left_out: Mapping[str, Path]) -> None:
        self._say(f"\nThe ingress is at {ingress.address}. Events that pass it are shown here.")
        commands = {
            "Create an Application": f"{_PROGRAM} app create erp",
            "Issue a client certificate": f"{_PROGRAM} client issue erp --output erp/",
            "Send an event": _SEND,
            "Cut the system off": f"{_PROGRAM} client revoke --application erp",
            "Read Envoy's log": f"tail -f {shlex.quote(str(ingress.envoy.log_file))}",
        }
        self._offer({"KUBECONFIG": plane.kubeconfig, "INGRESS": ingress.address}, left_out, commands)

    def event_arrived(self, event: PublishedEvent) -> None:
        text = json.dumps({"type": event.type, "id": event.id, "data": event.data})
        shown = text if len(text) <= _MAX_EVENT_LENGTH else f"{text[:_MAX_EVENT_LENGTH]}..."
        self._say(("Event", "bold green"), f" from {event.application} at the stand-in validator: {shown}")


def _change(**gateway: str | None) -> str:
    patch = json.dumps({"spec": {"settings": {"appGateway": gateway}}}, separators=(",", ":"))
    return f"kubectl -n {POLICY.namespace} patch connectorpolicy {POLICY.name} --type merge -p '{patch}'"


_IN_PRODUCTION = f'kubectl --kubeconfig "${PRODUCTION.upper()}"'
_THINGS_TO_TRY_IN_A_FLEET = {
    "Look around": f"{_PROGRAM} fleet status",
    "Roll out a change, the canary first": _change(logLevel="debug"),
    "Let one cluster differ": f"{_IN_PRODUCTION} -n {names.NAMESPACE} annotate applicationconnector "
    f"{names.DEFAULT_RESOURCE} {fleet_names.KEEP_LOCAL_ANNOTATION}=appGateway.proxyTimeout",
    "Watch a synced Application come back": f"{_IN_PRODUCTION} delete application erp",
    "Break the canary, which halts the rollout": _change(image=f"example.com/gateway{BROKEN_TAG}"),
    "Take that back": _change(image=None),
}


class FleetDisplay(Display):
    starting = "Starting three control planes, for a hub and two clusters..."
    closing = f"The logs are beside each kubeconfig. {Display.closing}"

    def plane_is_up(self, name: str, plane: ControlPlane) -> None:
        self._say((f"{name:<11}", "bold"), str(plane.kubeconfig))

    def show_fleet(self, fleet: Overview) -> None:
        """Prints what has changed."""
        for cluster in fleet.clusters:
            if cluster.heard_at:
                self._show_change(f"Cluster {cluster.name}", cluster.state)
        for policy in fleet.policies:
            if policy.state != PENDING:
                self._show_change(f"Policy {policy.name}", policy.state, policy.description)

    def conclude_fleet(self, fleet: Overview) -> None:
        self._screen.show("", fleet_screen(fleet))

    def suggest_for_fleet(self, planes: Mapping[str, ControlPlane]) -> None:
        variables = {
            "KUBECONFIG" if name == "hub" else name.upper(): p.kubeconfig for name, p in planes.items()
        }
        self._offer(variables, {}, _THINGS_TO_TRY_IN_A_FLEET)
