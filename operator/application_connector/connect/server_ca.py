"""Finds the CA with which a system checks the gateway's certificate."""

import base64
from collections.abc import Sequence
from contextlib import suppress

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm

from application_connector import refs
from application_connector.kube.client import Client
from application_connector.kube.objects import Object, dig
from application_connector.lifecycle.tls.secrets import X509_ERRORS, key_pair


async def read_server_ca(client: Client, secret_name: str) -> x509.Certificate | None:
    served = refs.istio_secret(secret_name)
    # Our copy has only the key pair.
    holders = [served, refs.ISSUED_SECRET] if served == refs.SERVED_SECRET else [served]
    return root_of([await client.get(ref) for ref in holders])


def root_of(secrets: Sequence[Object | None]) -> x509.Certificate | None:
    """The root CA of the first Secret's certificate, if the Secrets hold it.

    Signatures decide, because a ca.crt may be the CA of clients. An intermediate CA does not count, because
    a public issuer changes it without notice.
    """
    chain = _certificates(dig(key_pair(secrets[0]), "tls.crt", default=""))
    stored = [dig(each, "data", key, default="") for each in secrets for key in ("ca.crt", "cacert")]
    candidates = chain + [each for text in stored for each in _certificates(text)]
    reached = chain[:1]
    for certificate in reached:
        if _is_signed(certificate, certificate):
            return certificate
        reached += [each for each in candidates if each not in reached and _is_signed(certificate, each)]
    return None


def _certificates(encoded: str) -> list[x509.Certificate]:
    with suppress(ValueError, *X509_ERRORS):
        return x509.load_pem_x509_certificates(base64.b64decode(encoded))
    return []


def _is_signed(certificate: x509.Certificate, issuer: x509.Certificate) -> bool:
    with suppress(InvalidSignature, TypeError, ValueError, UnsupportedAlgorithm):
        certificate.verify_directly_issued_by(issuer)
        return True
    return False
