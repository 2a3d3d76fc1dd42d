"""Which objects of the inventory may be deleted, and why the others stay. No I/O."""

from collections.abc import Collection, Iterable
from enum import StrEnum

from application_connector import refs
from application_connector.api import names
from application_connector.api.patches import Target
from application_connector.kube import kinds
from application_connector.kube.objects import Object, Ref
from application_connector.lifecycle.facts import Facts
from application_connector.lifecycle.tls.own_ca import issuers_named
from application_connector.lifecycle.tls.plan import TLSPlan
from application_connector.render.patches import aims_at


class Retention(StrEnum):
    HOLDS_DATA = "its objects would be deleted with it"
    HOLDS_CA_KEY = "external systems may have pinned this CA, and its key cannot be made again"
    REFERENCED = "the server's Certificate names it as its issuer"
    MISSING_FACT = "something that it depends on is missing or cannot be read"
    FAILED_PATCH = "a patch has failed, so it stays as it is"
    SWITCHING = "the switch to another server certificate has not finished"


def retain(
    unwanted: Iterable[Ref],
    objects: list[Object],
    facts: Facts,
    tls: TLSPlan,
    undecided: Collection[Ref],
    unpatched: Collection[Target],
) -> dict[Ref, Retention]:
    """Which of the unwanted objects must stay. `unpatched` are the targets of failed patches."""
    issuers = issuers_named(objects)
    if names.OWN_CA in issuers:
        issuers.add(names.SELF_SIGNED_ISSUER)  # It renews the CA.

    def reason(ref: Ref) -> Retention | None:
        if ref.kind == kinds.CRD:
            return Retention.HOLDS_DATA
        if ref == refs.OWN_CA:
            return Retention.HOLDS_CA_KEY
        if ref.kind in (refs.CERT_MANAGER_ISSUER, refs.CERT_MANAGER_CERTIFICATE) and ref.name in issuers - {
            names.CERTIFICATE
        }:
            return Retention.REFERENCED
        # The Istio objects are left out only while Istio or the domain is missing.
        if ref in undecided or ref.kind in refs.ISTIO_KINDS:
            return Retention.MISSING_FACT
        if ref.namespace == names.ISTIO_NAMESPACE and facts.has_istio_namespace is not True:
            return Retention.MISSING_FACT
        if any(aims_at(target, ref) for target in unpatched):
            return Retention.FAILED_PATCH
        if not is_for_the_certificate(ref):
            return None
        # A Certificate or a Gateway that stays as it is still needs the rest of its chain.
        if any(target.kind in ("Certificate", "Issuer") for target in unpatched):
            return Retention.FAILED_PATCH
        if ref in tls.superseded:
            return None
        if any(target.kind == refs.ISTIO_GATEWAY.name for target in unpatched):
            return Retention.FAILED_PATCH
        return None if tls.is_settled else Retention.SWITCHING

    return {ref: found for ref in unwanted if (found := reason(ref))}


def prunable(
    listed: frozenset[Ref], wanted: frozenset[Ref], retained: Collection[Ref], unfinished: Collection[Ref]
) -> frozenset[Ref]:
    """`unfinished` are wanted objects that could not be applied, for which an old one may stand in."""
    return frozenset() if unfinished else (listed - wanted).difference(retained)


def is_for_the_certificate(ref: Ref) -> bool:
    return ref.kind in refs.CERTIFICATE_KINDS or ref in refs.OWN_SECRETS
