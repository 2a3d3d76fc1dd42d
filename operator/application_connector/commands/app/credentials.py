"""Turns what people give into the values of the gateway's Secrets. No error quotes any of it."""

import json
import re
from datetime import datetime
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes

from application_connector.applications.routing import PARAMETER_KEYS
from application_connector.errors import ExplainedError
from application_connector.kube.objects import timestamp
from application_connector.pki.files import read_certificates, read_private_key
from application_connector.pki.signing import pem
from application_connector.pki.tls_secrets import LEAST_RSA_BITS

LONGEST_PASSWORD = 2**16
_CONTROL = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


def decode(content: bytes, source: str) -> str:
    try:
        # JSON's rule tells UTF-8 from the UTF-16 of PowerShell, and drops a byte order mark.
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        raise ExplainedError(f"{source} is not Unicode text; save it as UTF-8.") from None


def password_from(content: bytes, what: str) -> str:
    """Blanks may belong to a password, so only the end of the line goes."""
    if len(content) > LONGEST_PASSWORD:
        raise ExplainedError(f"Standard input is too long for a {what}; pipe in the {what} alone.")
    password = decode(content, f"The {what}").rstrip("\r\n")
    if not password:
        raise ExplainedError(f"The {what} is empty; pipe it in, or run this in a terminal to be asked.")
    if _CONTROL.search(password):
        raise ExplainedError(f"The {what} has several lines or a control character; give it alone.")
    return password


def key_pair_from(certificate_file: Path, key_file: Path, now: datetime) -> dict[str, str]:
    chain, key = read_certificates(certificate_file), read_private_key(key_file)
    if not _is_usable(key):
        raise ExplainedError(
            f"The key in {key_file} is weak, or of a kind that the gateway cannot use; get a certificate "
            f"for RSA with at least {LEAST_RSA_BITS} bits, P-256, P-384, P-521 or Ed25519."
        )
    matching = [certificate for certificate in chain if _belongs_to(certificate, key)]
    if not matching:
        raise ExplainedError(
            f"The key in {key_file} belongs to no certificate in {certificate_file}; "
            "pass the key that the certificate was issued for."
        )
    leaf = max(matching, key=lambda certificate: certificate.not_valid_after_utc)
    start, end = leaf.not_valid_before_utc, leaf.not_valid_after_utc
    if not start <= now < end:
        raise ExplainedError(
            f"The certificate in {certificate_file} is valid from {timestamp(start)} to {timestamp(end)}; "
            "pass one that is valid now."
        )
    # The gateway takes the first certificate for the key's.
    ordered = [leaf, *(certificate for certificate in chain if certificate not in matching)]
    key_pem = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return {"crt": "".join(map(pem, ordered)), "key": key_pem.decode()}


def _is_usable(key: PrivateKeyTypes) -> bool:
    if isinstance(key, ec.EllipticCurvePrivateKey):
        return isinstance(key.curve, ec.SECP256R1 | ec.SECP384R1 | ec.SECP521R1)
    if isinstance(key, rsa.RSAPrivateKey):
        return key.key_size >= LEAST_RSA_BITS
    return isinstance(key, ed25519.Ed25519PrivateKey)


def _belongs_to(certificate: x509.Certificate, key: PrivateKeyTypes) -> bool:
    try:
        return certificate.public_key() == key.public_key()
    except (ValueError, UnsupportedAlgorithm):
        return False


def parameters_from(documents: list[object], source: str) -> dict[str, str]:
    """Each key as JSON that maps a name to a list of values."""
    match documents:
        case [dict(given)] if any(given.values()) and given.keys() <= set(PARAMETER_KEYS):
            return {key: json.dumps(_lists(given.get(key) or {}, key, source)) for key in PARAMETER_KEYS}
    raise ExplainedError(
        f"Expected headers, queryParameters or both in {source}, and nothing else; "
        'write it like `headers: {X-Api-Key: "value"}`.'
    )


def _lists(given: object, key: str, source: str) -> dict[str, list[str]]:
    if not isinstance(given, dict):
        raise ExplainedError(
            f'In {source}, {key} is not a mapping; write it like `{key}: {{name: "value"}}`.'
        )
    lists = {name: value if isinstance(value, list) else [value] for name, value in given.items()}
    # By number, since a slip in the YAML makes a value part of the name.
    for number, (name, values) in enumerate(lists.items(), start=1):
        where = f"In {source}, entry {number} of {key}"
        if not name or (key == "headers" and not _HEADER_NAME.fullmatch(name)):
            raise ExplainedError(f"{where} has no valid name; use letters, digits and dashes.")
        if not values or not all(value and isinstance(value, str) for value in values):
            raise ExplainedError(f'{where} is empty or not text; put its value in quotes, such as "100".')
        if any(map(_CONTROL.search, values)):
            raise ExplainedError(f"{where} has several lines or a control character; write it on one line.")
    return lists
