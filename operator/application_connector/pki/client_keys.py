"""A client's key: generated here, or taken from a certificate signing request."""

from contextlib import suppress
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.asymmetric.types import CertificatePublicKeyTypes
from cryptography.hazmat.primitives.serialization import PrivateFormat, pkcs12

from application_connector.errors import ExplainedError
from application_connector.pki.files import read_request
from application_connector.pki.keys import MIN_RSA_BITS, is_supported_key

_MIN_PASSWORD_CHARS = 6


def new_key() -> rsa.RSAPrivateKey:
    """RSA, since older ERP systems take nothing else."""
    return rsa.generate_private_key(public_exponent=65537, key_size=3072)


def requested_key(path: Path) -> CertificatePublicKeyTypes:
    """The public key of a CSR. Its subject is ignored, since it could name another Application."""
    request = read_request(path)
    with suppress(ValueError, UnsupportedAlgorithm):
        if is_supported_key(key := request.public_key()):
            if request.is_signature_valid:
                return key
            raise ExplainedError(
                f"The signature in {path} does not verify; ask for a new request, signed with SHA-256."
            )
    raise ExplainedError(
        f"The key in {path} is too weak or of an unsupported kind; ask for a request with RSA of at least "
        f"{MIN_RSA_BITS} bits, or EC on P-256 or P-384."
    )


def check_password(password: str) -> str:
    if not (len(password) >= _MIN_PASSWORD_CHARS and password.isascii() and password.isprintable()):
        raise ExplainedError(
            f"Java would refuse this password; use at least {_MIN_PASSWORD_CHARS} printable ASCII characters."
        )
    return password


def key_store(
    alias: str, key: rsa.RSAPrivateKey, certificate: x509.Certificate, issuer: x509.Certificate, password: str
) -> bytes:
    """With 3DES and SHA-1, because older Java, Windows and ERP systems cannot open a store that uses AES."""
    encryption = (
        PrivateFormat.PKCS12.encryption_builder()
        .key_cert_algorithm(pkcs12.PBES.PBESv1SHA1And3KeyTripleDESCBC)
        .hmac_hash(hashes.SHA1())
        .kdf_rounds(50_000)
        .build(password.encode())
    )
    return pkcs12.serialize_key_and_certificates(alias.encode(), key, certificate, [issuer], encryption)
