"""How far cert-manager or Gardener has come with our Certificate."""

from dataclasses import dataclass

from application_connector import refs
from application_connector.kube.objects import Kind, Object, condition, dig


@dataclass(frozen=True)
class Issuance:
    is_ready: bool = False
    has_failed: bool = False
    message: str = ""
    """The issuer's own words."""


def issuance_of(desired: Object, live: Object | None) -> Issuance:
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
    if ready.get("status") == "True" and ready.get("observedGeneration") == generation:
        return Issuance(is_ready=True, message=issuing.get("message", ""))
    has_failed = (
        issuing.get("reason") == "Failed" and issuing.get("observedGeneration", generation) == generation
    )
    return Issuance(has_failed=has_failed, message=issuing.get("message") or ready.get("message", ""))


def _request(certificate: Object) -> tuple[object, ...]:
    issuer = dig(certificate, "spec", "issuerRef", default={})
    # Some releases of cert-manager fill in the default kind.
    kind = issuer.get("kind") or refs.CERT_MANAGER_ISSUER.name
    return dig(certificate, "spec", "dnsNames"), issuer.get("name"), kind, issuer.get("namespace")
