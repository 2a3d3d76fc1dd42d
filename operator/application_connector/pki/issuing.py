"""Real X.509 key pairs, for the control plane and for the simulated issuer."""

import base64
import ipaddress
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Self

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

DEFAULT_LIFETIME = timedelta(days=90)


@dataclass(frozen=True)
class KeyPair:
    certificate: x509.Certificate
    key: ec.EllipticCurvePrivateKey

    @classmethod
    def from_secret_data(cls, data: Mapping[str, str]) -> Self:
        """Raises KeyError or ValueError unless the data holds an EC key pair."""
        key = serialization.load_pem_private_key(base64.b64decode(data["tls.key"]), None)
        if not isinstance(key, ec.EllipticCurvePrivateKey):
            raise ValueError("the sandbox signs with EC keys only")
        return cls(x509.load_pem_x509_certificate(base64.b64decode(data["tls.crt"])), key)

    @property
    def certificate_pem(self) -> str:
        return self.certificate.public_bytes(serialization.Encoding.PEM).decode()

    @property
    def key_pem(self) -> str:
        return self.key.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.TraditionalOpenSSL,
            serialization.NoEncryption(),
        ).decode()

    def secret_data(self, ca: "KeyPair | None" = None) -> dict[str, str]:
        texts = {"tls.crt": self.certificate_pem, "tls.key": self.key_pem}
        return encode_data(texts | ({"ca.crt": ca.certificate_pem} if ca else {}))


def encode_data(texts: Mapping[str, str]) -> dict[str, str]:
    return {key: base64.b64encode(text.encode()).decode() for key, text in texts.items()}


def issue(
    hosts: Sequence[str] = (),
    *,
    common_name: str | None = None,
    organizations: Sequence[str] = (),
    signer: KeyPair | None = None,
    is_ca: bool = False,
    not_before: datetime | None = None,
    lifetime: timedelta = DEFAULT_LIFETIME,
    key: ec.EllipticCurvePrivateKey | None = None,
) -> KeyPair:
    """A certificate for this key or a new one; self-signed without a signer."""
    key = key or ec.generate_private_key(ec.SECP256R1())
    parts = [
        *((NameOID.ORGANIZATION_NAME, each) for each in organizations),
        (NameOID.COMMON_NAME, common_name),
    ]
    subject = x509.Name([x509.NameAttribute(oid, value) for oid, value in parts if value])
    signing_key = signer.key if signer else key
    not_before = not_before or datetime.now(UTC) - timedelta(minutes=1)
    builder = (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(signer.certificate.subject if signer else subject)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(not_before)
        .not_valid_after(not_before + lifetime)
        .add_extension(x509.BasicConstraints(ca=is_ca, path_length=None), critical=True)
        .add_extension(_key_usage(is_ca), critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signing_key.public_key()), False)
    )
    if hosts:
        purposes = [ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH]
        builder = builder.add_extension(x509.ExtendedKeyUsage(purposes), critical=False)
        builder = builder.add_extension(x509.SubjectAlternativeName(map(_name, hosts)), not subject.rdns)
    return KeyPair(builder.sign(signing_key, hashes.SHA256()), key)


def _name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)


def _key_usage(is_ca: bool) -> x509.KeyUsage:
    return x509.KeyUsage(
        digital_signature=True,
        key_cert_sign=is_ca,
        crl_sign=is_ca,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )
