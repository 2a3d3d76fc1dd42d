"""What `sandbox --fleet` tells the person at the terminal."""

import json
import shlex
import sys
from collections.abc import Mapping

from application_connector.api import names as module
from application_connector.fleet import names
from application_connector.fleet.overview import PENDING, Overview
from application_connector.fleet.overview_view import fleet_screen
from application_connector.sandbox.control_plane import ControlPlane
from application_connector.sandbox.display import Display
from application_connector.sandbox.node import BROKEN_TAG

CANARY, PRODUCTION = "canary", "production"
POLICY = names.POLICY.named("sample", names.HUB_NAMESPACE)


def _change(**gateway: str | None) -> str:
    patch = json.dumps({"spec": {"settings": {"appGateway": gateway}}}, separators=(",", ":"))
    return f"kubectl -n {POLICY.namespace} patch connectorpolicy {POLICY.name} --type merge -p '{patch}'"


_IN_PRODUCTION = f'kubectl --kubeconfig "${PRODUCTION.upper()}"'
_THINGS_TO_TRY = {
    "Look around": f"{shlex.quote(sys.executable)} -m application_connector fleet status",
    "Roll out a change, the canary first": _change(logLevel="debug"),
    "Let one cluster differ": f"{_IN_PRODUCTION} -n {module.NAMESPACE} annotate applicationconnector "
    f"{module.DEFAULT_RESOURCE} {names.KEEP_LOCAL_ANNOTATION}=appGateway.proxyTimeout",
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
                self._show_change(f"Cluster {cluster.name}", cluster.state, "", "")
        for policy in fleet.policies:
            if policy.state != PENDING:
                self._show_change(f"Policy {policy.name}", policy.state, policy.description, "")

    def conclude_fleet(self, fleet: Overview) -> None:
        self._screen.show("", fleet_screen(fleet))

    def suggest_for_fleet(self, planes: Mapping[str, ControlPlane]) -> None:
        variables = {
            "KUBECONFIG" if name == "hub" else name.upper(): p.kubeconfig for name, p in planes.items()
        }
        self._offer(planes["hub"], variables, {}, _THINGS_TO_TRY)
