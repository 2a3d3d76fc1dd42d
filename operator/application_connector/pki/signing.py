"""Signs each client certificate with a CA of its own, whose key is never stored."""

import hashlib
import secrets
from datetime import UTC, datetime, timedelta
from functools import cache

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.types import CertificatePublicKeyTypes
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from application_connector.pki.certificates import pem
from application_connector.pki.validity import CLOCK_SKEW


def subject(common_name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, common_name)])


# All these CAs share one name, since a TLS server lists the distinct names of its CAs in every handshake.
# It is short, because a full bundle holds it 2,000 times.
ISSUER_SUBJECT = subject("kyma")


def sign_client(
    application: str, public_key: CertificatePublicKeyTypes, now: datetime, lifetime: timedelta
) -> tuple[x509.Certificate, x509.Certificate]:
    """The client's certificate, and a CA made for it alone. The CA's key is discarded."""
    key, period = ec.generate_private_key(ec.SECP256R1()), (now - CLOCK_SKEW, now + lifetime)
    issuer = _ca(key.public_key(), *period).serial_number(secrets.randbits(63) + 1)
    certificate = (
        _certificate(subject(application), public_key, *period)
        .serial_number(x509.random_serial_number())
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.CLIENT_AUTH]), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(key.public_key()), critical=False)
    )
    return certificate.sign(key, hashes.SHA256()), issuer.sign(key, hashes.SHA256())


@cache
def nobodys_ca() -> str:
    """A CA that can never sign anything: its public key is a hash, so nobody knows the private key.

    A running Envoy ignores an empty bundle and keeps its last CA, so this is how to trust nobody.
    """
    point = b"\x02" + hashlib.sha256(b"application-connector trusts nobody").digest()
    public_key = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
    builder = _ca(public_key, datetime(2020, 1, 1, tzinfo=UTC), datetime(9999, 12, 31, tzinfo=UTC))
    # Nobody checks a trusted CA's own signature. A fixed one gives the same bytes in every process.
    signer = ec.derive_private_key(1, ec.SECP256R1())
    return pem(builder.serial_number(1).sign(signer, hashes.SHA256(), ecdsa_deterministic=True))


def _ca(public_key: CertificatePublicKeyTypes, start: datetime, end: datetime) -> x509.CertificateBuilder:
    constraints = x509.BasicConstraints(ca=True, path_length=0)
    return _certificate(ISSUER_SUBJECT, public_key, start, end).add_extension(constraints, critical=True)


def _certificate(
    name: x509.Name, public_key: CertificatePublicKeyTypes, start: datetime, end: datetime
) -> x509.CertificateBuilder:
    # Among CAs of one name, a verifier finds the right one by its key identifier.
    return (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(ISSUER_SUBJECT)
        .public_key(public_key)
        .not_valid_before(start)
        .not_valid_after(end)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(public_key), critical=False)
    )
