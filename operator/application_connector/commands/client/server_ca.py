"""Finds the CA with which a system checks the gateway's certificate."""

from cryptography import x509

from application_connector.kube.client import Client
from application_connector.module import refs
from application_connector.pki.tls_secrets import root_of


async def read_server_ca(client: Client, secret_name: str) -> x509.Certificate | None:
    served = refs.istio_secret(secret_name)
    # Our copy has only the key pair.
    holders = [served, refs.ISSUED_SECRET] if served == refs.SERVED_SECRET else [served]
    return root_of([await client.get(ref) for ref in holders])
