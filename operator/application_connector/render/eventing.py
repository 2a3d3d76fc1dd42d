"""Where the validator's events go, as a NetworkPolicy sees it."""

import ipaddress
import re

from application_connector.api import names
from application_connector.kube.objects import Object

_SERVICE = re.compile(r"(?P<name>[^.]+)(\.(?P<namespace>[^.]+)(\.svc(\..+)?)?)?")
_HTTP_PORT = 80
_PUBLISHER_POD_PORT = 8080


def publisher_egress(address: str) -> Object:
    """The rule that lets the validator reach `host` or `host:port`."""
    host, _, digits = address.partition(":")
    port = int(digits or _HTTP_PORT)
    service = _SERVICE.fullmatch(host)
    if not service:
        return _rule({"ipBlock": _addresses(host)}, port)

    peer: Object = {"podSelector": {}}
    if service["namespace"] not in (None, names.NAMESPACE):
        peer["namespaceSelector"] = {"matchLabels": {"kubernetes.io/metadata.name": service["namespace"]}}
    # A policy sees the pods behind a Service and their port, which are known only for Kyma's publisher.
    if service["name"] == names.EVENTING_PUBLISHER:
        peer["podSelector"] = {"matchLabels": {"app.kubernetes.io/name": names.EVENTING_PUBLISHER}}
        return _rule(peer, _PUBLISHER_POD_PORT if port == _HTTP_PORT else port)
    return _rule(peer, port, _PUBLISHER_POD_PORT) if port == _HTTP_PORT else _rule(peer, port)


def _addresses(host: str) -> Object:
    try:
        return {"cidr": f"{ipaddress.IPv4Address(host)}/32"}
    except ValueError:
        # A policy cannot name a host. Link-local addresses are where a cloud keeps its metadata service.
        return {"cidr": "0.0.0.0/0", "except": ["169.254.0.0/16"]}


def _rule(peer: Object, *ports: int) -> Object:
    return {"to": [peer], "ports": [{"port": port, "protocol": "TCP"} for port in ports]}
