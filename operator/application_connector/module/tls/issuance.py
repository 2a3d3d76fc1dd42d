"""How far cert-manager or Gardener has come with our Certificate, and which key our own CA has."""

from collections.abc import Iterable
from dataclasses import dataclass

from application_connector.api import names
from application_connector.kube.objects import Kind, Object, Ref, condition, dig
from application_connector.module import refs
from application_connector.module.facts import Live, known_objects
from application_connector.pki.tls_secrets import is_signed_by_another_key, key_id


@dataclass(frozen=True)
class Issuance:
    is_ready: bool = False
    has_failed: bool = False
    message: str = ""
    """The issuer's message."""


def issuance_of(desired: Object, live: Object | None, requests: Iterable[Object] = ()) -> Issuance:
    """`requests` are cert-manager's CertificateRequests."""
    if live is None or _request(live) != _request(desired):
        return Issuance()
    generation = live["metadata"]["generation"]
    if Kind.of(live) == refs.GARDENER_CERTIFICATE:
        status = live.get("status", {})
        if status.get("observedGeneration") != generation:
            return Issuance()
        state = status.get("state")
        return Issuance(state == "Ready", state in ("Error", "Revoked"), status.get("message", ""))

    ready, issuing = condition(live, "Ready"), condition(live, "Issuing")
    message = _why_pending(live, requests) or issuing.get("message", "")
    if ready.get("status") == "True" and ready.get("observedGeneration") == generation:
        return Issuance(is_ready=True, message=message)
    # Whatever its reason, which for a denied request is the approver's own. Success removes the condition.
    is_current = issuing.get("observedGeneration", generation) == generation
    has_failed = is_current and issuing.get("status") == "False"
    return Issuance(has_failed=has_failed, message=message or ready.get("message", ""))


def requested_domains(certificate: Object | None) -> set[str]:
    return {name.partition(".")[2] for name in dig(certificate, "spec", "dnsNames", default=[])}


def is_issuing(certificate: Object | None) -> bool:
    return condition(certificate, "Issuing").get("status") == "True"


def _why_pending(certificate: Object, requests: Iterable[Object]) -> str:
    """Only the request says that an issuer is missing or not ready, and not always which."""
    if not is_issuing(certificate):
        return ""
    annotations = {
        "cert-manager.io/certificate-name": names.CERTIFICATE,
        "cert-manager.io/certificate-revision": str(dig(certificate, "status", "revision", default=0) + 1),
    }
    for request in requests:
        if annotations.items() <= dig(request, "metadata", "annotations", default={}).items():
            if message := condition(request, "Ready").get("message"):
                return f"{_issuer(request)}: {message}"
            waits_for = "an answer" if condition(request, "Approved") else "approval"
            return f"{_issuer(request)}: {Ref.of(request)} waits for {waits_for}"
    return f"{_issuer(certificate)}: {condition(certificate, 'Issuing').get('message') or 'no answer yet'}"


def _issuer(obj: Object) -> str:
    issuer = obj["spec"]["issuerRef"]
    kind = issuer.get("kind") or refs.CERT_MANAGER_ISSUER.name
    place = "" if "Cluster" in kind else f"{names.ISTIO_NAMESPACE}/"
    return f"{kind} {place}{issuer['name']}"


def _request(certificate: Object) -> tuple[object, ...]:
    issuer = dig(certificate, "spec", "issuerRef", default={})
    # Some releases of cert-manager fill in the default kind.
    kind = issuer.get("kind") or refs.CERT_MANAGER_ISSUER.name
    # Gardener is asked for the wildcard, but a patch or an earlier release may have asked for the host.
    hosts = {
        name.replace("*.", names.gateway_host(""))
        for name in dig(certificate, "spec", "dnsNames", default=[])
    }
    return hosts, issuer.get("name"), kind, issuer.get("namespace")


def issuers_named(objects: Iterable[Object]) -> set[str]:
    """The Issuers in istio-system that these objects ask for a certificate."""
    issuers = (
        dig(obj, "spec", "issuerRef") for obj in objects if Kind.of(obj) == refs.CERT_MANAGER_CERTIFICATE
    )
    return {str(dig(each, "name")) for each in issuers if dig(each, "kind", default="Issuer") == "Issuer"}


def accepted_key(known: str | None, live: Live, resource: Object) -> str | None:
    """The CA key that systems trust: the first one in use, until a person accepts or restores another.

    External systems pin our CA, and cert-manager silently replaces a lost key.
    """
    ca, issued = map(known_objects(live).get, (refs.OWN_CA, refs.ISSUED_SECRET))
    key = key_id(ca)
    if known is None and ca and is_signed_by_another_key(issued, ca):
        known = key_id(issued, "ca.crt")
    is_restored = any(
        entry["manager"] == names.RESTORE_FIELD_MANAGER
        and dig(entry, "fieldsV1", "f:data", "f:tls.key") == {}
        for entry in dig(ca, "metadata", "managedFields", default=[])
    )
    is_accepted = key == dig(resource, "metadata", "annotations", names.ACCEPT_CA_ANNOTATION)
    return key if key and (known is None or is_restored or is_accepted) else known
