"""A module that ran before the restore has issued its certificate under a CA that nobody trusts."""

import base64

from cryptography import x509
from cryptography.exceptions import InvalidSignature

from application_connector import refs
from application_connector.api import names
from application_connector.kube.client import Client
from application_connector.kube.objects import Object, Ref, dig


async def reissue_under(ca: Object, client: Client) -> bool:
    """cert-manager does not notice a replaced CA, only a missing Secret. The served copy stays meanwhile."""
    issued = await client.get(refs.istio_secret(names.ISSUED_SECRET))
    if issued is None or not _is_from_a_namesake(issued, ca):
        return False
    await client.delete(Ref.of(issued), uid=issued["metadata"]["uid"])
    return True


def _is_from_a_namesake(issued: Object, ca: Object) -> bool:
    try:
        _certificate(issued).verify_directly_issued_by(_certificate(ca))
    except InvalidSignature:
        return True
    except (TypeError, ValueError):
        pass  # Another issuer's, or unreadable, which its issuer mends.
    return False


def _certificate(secret: Object) -> x509.Certificate:
    return x509.load_pem_x509_certificate(base64.b64decode(dig(secret, "data", "tls.crt", default="")))
