"""The route that refuses a certificate on open connections, which a changed bundle does not affect."""

import re
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime, timedelta

from application_connector.api.clients import ClientState
from application_connector.kube.objects import Object, dig
from application_connector.module.trust.clients import JudgedClient, cut_off

ROUTE = "revoked-clients"
# Envoy tries each match in turn for every request.
MOST_BLOCKED = 1000
_HEADER = "x-forwarded-client-cert"
# A connection can outlive its certificate.
_MIN_BLOCK_TIME = timedelta(days=1)
_REUSED = "Its certificate has been revoked or has lost its Application; delete it, and issue another client."

Expiries = Mapping[str, datetime]
"""By a certificate's fingerprint."""


def ever_trusted(clients: Iterable[JudgedClient]) -> Expiries:
    return {
        each.certificate.fingerprint: each.certificate.validity.not_after
        for each in clients
        if each.certificate and (each.was_trusted or each.state in (ClientState.ACTIVE, ClientState.REVOKED))
    }


def still_deleted(recorded: Expiries, before: Expiries, present: Expiries, now: datetime) -> Expiries:
    """The deleted clients to block, and until when, given `ever_trusted` of the last pass and this."""
    gone = {
        fingerprint: max(end, now + _MIN_BLOCK_TIME)
        for fingerprint, end in before.items()
        if fingerprint not in present
    }
    return _longest(
        {each: end for each, end in {**recorded, **gone}.items() if end > now and each not in present}
    )


def ever_revoked(recorded: Expiries, clients: Iterable[JudgedClient], now: datetime) -> Expiries:
    """Outlives the objects, so that neither a restore nor git can bring a revoked certificate back."""
    revoked = (each.certificate for each in clients if each.obj["spec"].get("revoked") and each.certificate)
    known = {**recorded, **{each.fingerprint: each.validity.not_after for each in revoked}}
    return _longest({each: end for each, end in known.items() if end > now})


def without_copies(clients: list[JudgedClient], revoked: Expiries) -> list[JudgedClient]:
    """A certificate whose trust has ended does not get it back through another object."""
    ended = {*revoked, *(each.fingerprint for each in cut_off(clients))}
    return [
        each._replace(state=ClientState.INVALID, message=_REUSED, application_uid=None)
        if each.certificate and each.certificate.fingerprint in ended and not each.has_ended
        else each
        for each in clients
    ]


def to_block(clients: Iterable[JudgedClient], deleted: Expiries) -> set[str]:
    ended = {each.fingerprint: each.validity.not_after for each in cut_off(clients)}
    return set(_longest({**deleted, **ended}))


def _longest(expiries: Expiries) -> Expiries:
    """If there are too many, those that are valid longest."""
    return dict(sorted(expiries.items(), key=lambda each: (each[1], each[0]), reverse=True)[:MOST_BLOCKED])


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
