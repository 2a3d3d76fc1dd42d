"""Where the validator's events go, as a NetworkPolicy sees it."""

import ipaddress
import re

from application_connector.api import names
from application_connector.kube.objects import Object

_SERVICE = re.compile(r"(?P<name>[^.]+)(\.(?P<namespace>[^.]+)(\.svc(\..+)?)?)?")
_HTTP_PORT = 80
_PUBLISHER_POD_PORT = 8080
_AMBIENT_TUNNEL_PORT = 15008
# Link-local addresses and the clouds' metadata services, as in the chart's other policies.
_EXCLUDED_IPV4 = ("169.254.0.0/16",)
_EXCLUDED_IPV6 = (
    "fe80::/10",
    "fd00:ec2::254/128",
    "fd00:ec2::23/128",
    "fd20:ce::254/128",
    "fd00:c1::a9fe:a9fe/128",
)


def publisher_egress(address: str) -> Object:
    """The rule that lets the validator reach `host` or `host:port`."""
    host, _, digits = address.partition(":")
    port = int(digits or _HTTP_PORT)
    service = _SERVICE.fullmatch(host)
    if not service:
        return _rule([{"ipBlock": block} for block in _ip_blocks(host)], port)

    peer: Object = {"podSelector": {}}
    if service["namespace"] not in (None, names.NAMESPACE):
        peer["namespaceSelector"] = {"matchLabels": {"kubernetes.io/metadata.name": service["namespace"]}}
    # A policy sees the pods behind a Service and their port, which are known only for Kyma's publisher.
    if service["name"] == names.EVENTING_PUBLISHER:
        peer["podSelector"] = {"matchLabels": {"app.kubernetes.io/name": names.EVENTING_PUBLISHER}}
        ports = [_PUBLISHER_POD_PORT if port == _HTTP_PORT else port]
    else:
        ports = [port, _PUBLISHER_POD_PORT] if port == _HTTP_PORT else [port]
    return _rule([peer], *ports, _AMBIENT_TUNNEL_PORT)


def _ip_blocks(host: str) -> list[Object]:
    try:
        return [{"cidr": f"{ipaddress.IPv4Address(host)}/32"}]
    except ValueError:
        # A policy cannot name a host.
        return [
            {"cidr": "0.0.0.0/0", "except": [*_EXCLUDED_IPV4]},
            {"cidr": "::/0", "except": [*_EXCLUDED_IPV6]},
        ]


def _rule(peers: list[Object], *ports: int) -> Object:
    return {"to": peers, "ports": [{"port": port, "protocol": "TCP"} for port in ports]}
