"""The route that refuses a certificate on open connections, which a changed bundle does not affect."""

import re
from collections.abc import Collection, Iterable

from application_connector.kube.objects import Object, dig
from application_connector.lifecycle.trust.clients import JudgedClient, cut_off

ROUTE = "revoked-clients"
# Envoy tries each match in turn for every request.
MOST_BLOCKED = 1000
_HEADER = "x-forwarded-client-cert"


def to_block(clients: Iterable[JudgedClient]) -> list[str]:
    """Their fingerprints. If there are too many, those that are valid longest."""
    ended = {(each.validity.not_after, each.fingerprint) for each in cut_off(clients)}
    return [fingerprint for _, fingerprint in sorted(ended, reverse=True)[:MOST_BLOCKED]]


def blocked_by(virtual_service: Object | None) -> list[str]:
    routes = dig(virtual_service, "spec", "http", default=[])
    return re.findall("Hash=([0-9a-f]{64})", str([each for each in routes if each.get("name") == ROUTE]))


def blocking(virtual_service: Object, fingerprints: Collection[str]) -> Object:
    """The same VirtualService, with a first route that answers these certificates with 403."""
    routes = [each for each in dig(virtual_service, "spec", "http", default=[]) if dig(each, "name") != ROUTE]
    if fingerprints:
        matches = [
            {"headers": {_HEADER: {"regex": f".*Hash={each}.*"}}} for each in sorted(set(fingerprints))
        ]
        routes.insert(0, {"name": ROUTE, "match": matches, "directResponse": {"status": 403}})
    return virtual_service | {"spec": dig(virtual_service, "spec", default={}) | {"http": routes}}
