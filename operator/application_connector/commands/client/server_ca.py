"""Finds the CA with which a system checks the gateway's certificate."""

from collections.abc import Sequence

from cryptography import x509

from application_connector.kube.client import Client
from application_connector.kube.objects import Object, dig
from application_connector.module import refs
from application_connector.pki.chain import has_signed
from application_connector.pki.tls_secrets import certificates_if_any, key_pair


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
    chain = certificates_if_any(dig(key_pair(secrets[0]), "tls.crt", default=""))
    stored = [dig(each, "data", key, default="") for each in secrets for key in ("ca.crt", "cacert")]
    candidates = chain + [each for text in stored for each in certificates_if_any(text)]
    reached = chain[:1]
    for certificate in reached:
        if has_signed(certificate, certificate):
            return certificate
        reached += [each for each in candidates if each not in reached and has_signed(each, certificate)]
    return None
