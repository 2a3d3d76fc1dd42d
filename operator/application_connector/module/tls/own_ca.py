"""Our own CA, which external systems pin. cert-manager replaces a lost key and tells nobody, so we do."""

import base64
from collections.abc import Iterable
from contextlib import suppress

from cryptography import x509
from cryptography.exceptions import InvalidSignature

from application_connector.api import names
from application_connector.kube.objects import Kind, Object, dig
from application_connector.module import refs
from application_connector.module.facts import Live, known_objects


def issuers_named(objects: Iterable[Object]) -> set[str]:
    """The Issuers in istio-system that these objects ask for a certificate."""
    issuers = (
        dig(obj, "spec", "issuerRef") for obj in objects if Kind.of(obj) == refs.CERT_MANAGER_CERTIFICATE
    )
    return {str(dig(each, "name")) for each in issuers if dig(each, "kind", default="Issuer") == "Issuer"}


def key_id(ca: Object | None, key: str = "tls.crt") -> str | None:
    with suppress(ValueError):
        return x509.SubjectKeyIdentifier.from_public_key(_certificate(ca, key).public_key()).digest.hex()
    return None


def accepted_key(known: str | None, live: Live, resource: Object) -> str | None:
    """The first key that we saw sign counts, until a person accepts or restores another."""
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


def is_signed_by_another_key(issued: Object | None, ca: Object) -> bool:
    """Then the issued Secret must go: cert-manager notices a missing Secret, but not a replaced CA."""
    try:
        _certificate(issued).verify_directly_issued_by(_certificate(ca))
    except InvalidSignature:
        return True
    except (TypeError, ValueError):
        pass  # From a CA of another name, or unreadable, which its issuer mends.
    return False


def is_signed_by(served: Object | None, ca: Object | None) -> bool:
    with suppress(InvalidSignature, TypeError, ValueError):
        _certificate(served).verify_directly_issued_by(_certificate(ca))
        return True
    return False


def _certificate(secret: Object | None, key: str = "tls.crt") -> x509.Certificate:
    return x509.load_pem_x509_certificate(base64.b64decode(dig(secret, "data", key, default="")))
