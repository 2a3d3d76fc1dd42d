"""ApplicationClients and client CAs, with real certificates."""

import base64
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

from application_connector.kube.objects import Ref
from application_connector.module import refs
from application_connector.pki import issuing
from application_connector.pki.certificates import pem
from application_connector.pki.signing import sign_client
from tests.harness.waiting import eventually

YEAR = timedelta(days=365)


def new_client(application="erp", name=None, *, issued_at=None, lifetime=YEAR):
    """An ApplicationClient that is not stored yet, and the key pair of the system that has it."""
    key = ec.generate_private_key(ec.SECP256R1())
    certificate, issuer = sign_client(application, key.public_key(), issued_at or datetime.now(UTC), lifetime)
    spec = {"application": application, "certificate": pem(certificate), "issuer": pem(issuer)}
    name = name or f"{application}-{certificate.fingerprint(hashes.SHA256()).hex()[:8]}"
    return refs.APPLICATION_CLIENT.named(name).new(spec=spec), issuing.KeyPair(certificate, key)


def new_ca(name="Client CA", *, not_before=None, lifetime=10 * YEAR):
    return issuing.issue(common_name=name, is_ca=True, not_before=not_before, lifetime=lifetime)


def wait_for_state(cluster, client, state):
    """Returns the client's status."""

    def has_state():
        status = cluster[Ref.of(client)]["status"]
        assert status["state"] == state, status
        return status

    return eventually(has_state)


def trusted(secret):
    """The certificates in a bundle, as PEM."""
    return {pem(each) for each in x509.load_pem_x509_certificates(base64.b64decode(secret["data"]["cacert"]))}
