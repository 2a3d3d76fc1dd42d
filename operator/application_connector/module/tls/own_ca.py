"""Our own CA, which external systems pin. cert-manager silently replaces a lost key, so we report that."""

from collections.abc import Iterable

from application_connector.api import names
from application_connector.kube.objects import Kind, Object, dig
from application_connector.module import refs
from application_connector.module.facts import Live, known_objects
from application_connector.pki.tls_secrets import is_signed_by_another_key, key_id


def issuers_named(objects: Iterable[Object]) -> set[str]:
    """The Issuers in istio-system that these objects ask for a certificate."""
    issuers = (
        dig(obj, "spec", "issuerRef") for obj in objects if Kind.of(obj) == refs.CERT_MANAGER_CERTIFICATE
    )
    return {str(dig(each, "name")) for each in issuers if dig(each, "kind", default="Issuer") == "Issuer"}


def accepted_key(known: str | None, live: Live, resource: Object) -> str | None:
    """The CA key that systems trust: the first one in use, until a person accepts or restores another."""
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
