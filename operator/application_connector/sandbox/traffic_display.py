"""What `sandbox --traffic` tells the person at the terminal."""

import json
import shlex
import sys
from collections.abc import Collection, Mapping
from pathlib import Path

from application_connector.api import names
from application_connector.sandbox import stand_ins
from application_connector.sandbox.control_plane import ControlPlane
from application_connector.sandbox.display import Display
from application_connector.sandbox.ingress import Ingress
from application_connector.sandbox.stand_in_publisher import PublishedEvent

_MOST_SHOWN = 300
_SEND = (
    'curl -i --connect-to "::$INGRESS" --cacert erp/server-ca.crt --cert erp/client.crt --key erp/client.key'
    " \\\n    -H 'ce-specversion: 1.0' -H 'ce-type: order.created.v1' -H 'ce-source: erp' -H 'ce-id: 1'"
    " \\\n    -H 'content-type: application/json' -d '{\"order\": 42}'"
    f" https://{names.gateway_host(stand_ins.DOMAIN)}/erp/events"
)


class TrafficDisplay(Display):
    simulated_node = "the node: pods are reported as running, but no container runs"

    def describe(self, without: Collection[str]) -> None:
        super().describe(without)
        self._say(
            ("Ingress    ", "bold"),
            "real Envoy, configured by a simulated istiod;\n"
            "           behind it, stand-ins for Kyma's validator and event publisher deliver nothing",
        )

    def suggest_traffic(self, plane: ControlPlane, ingress: Ingress, left_out: Mapping[str, Path]) -> None:
        program = f"{shlex.quote(sys.executable)} -m application_connector"
        self._say(f"\nThe ingress is at {ingress.address}. Events that pass it are shown here.")
        commands = {
            "Create an Application": f"{program} app create erp",
            "Issue a client certificate": f"{program} client issue erp --output erp/",
            "Send an event": _SEND,
            "Cut the system off": f"{program} client revoke --application erp",
            "Read Envoy's log": f"tail -f {shlex.quote(str(ingress.envoy.log_file))}",
        }
        self._offer(plane, {"KUBECONFIG": plane.kubeconfig, "INGRESS": ingress.address}, left_out, commands)

    def event_arrived(self, event: PublishedEvent) -> None:
        text = json.dumps({"type": event.type, "id": event.id, "data": event.data})
        shown = text if len(text) <= _MOST_SHOWN else f"{text[:_MOST_SHOWN]}..."
        self._say(("Event", "bold green"), f" from {event.application} at the stand-in validator: {shown}")
