"""Reads certificates, keys and certificate requests from PEM or DER files."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes

from application_connector.errors import ExplainedError
from application_connector.pki.certificates import PARSE_ERRORS

T = TypeVar("T")

MAX_BYTES = 2**20
_CERTIFICATE, _KEY, _REQUEST = "a certificate", "a private key", "a certificate request"
_ENCRYPTED_KEY = "an encrypted private key"
# By a part of the PEM label; the first that fits counts.
_LABELS = {
    b"REQUEST": _REQUEST,
    b"CERTIFICATE": _CERTIFICATE,
    b"OPENSSH": "an SSH key",
    b"PRIVATE KEY": _KEY,
    b"PUBLIC KEY": "a public key",
    b"PKCS7": "a PKCS #7 bundle",
    b"CRL": "a revocation list",
}


def read_certificates(path: Path) -> list[x509.Certificate]:
    """At least one, in the file's order."""
    return _read(path, _CERTIFICATE, _certificates)


def read_private_key(path: Path) -> PrivateKeyTypes:
    return _read(path, _KEY, _private_key)


def read_request(path: Path) -> x509.CertificateSigningRequest:
    """Its signature is not checked."""
    return _read(path, _REQUEST, _request)


def _certificates(data: bytes) -> list[x509.Certificate]:
    if not _labels(data):
        return [x509.load_der_x509_certificate(data)]
    found = x509.load_pem_x509_certificates(data)
    if len(found) < _contents(data).count(_CERTIFICATE):
        raise ValueError("The library skips a block that has no end")
    return found


def _private_key(data: bytes) -> PrivateKeyTypes:
    load = serialization.load_pem_private_key if _labels(data) else serialization.load_der_private_key
    return load(data, None)


def _request(data: bytes) -> x509.CertificateSigningRequest:
    return x509.load_pem_x509_csr(data) if _labels(data) else x509.load_der_x509_csr(data)


def _read(path: Path, wanted: str, load: Callable[[bytes], T]) -> T:
    def refuse(why: str, remedy: str = f"pass a PEM or DER file with {wanted}") -> ExplainedError:
        return ExplainedError(f"Cannot read {path}: {why}; {remedy}.")

    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise refuse(str(error.strerror)) from error
    if len(data) > MAX_BYTES:
        raise refuse(f"it is over {MAX_BYTES // 2**20} MiB")
    # PowerShell writes UTF-16, which JSON's rule tells from UTF-8 with or without a byte order mark.
    text = data.decode(json.detect_encoding(data), "ignore").encode("ascii", "ignore")
    if _labels(text):
        data = text
    contents = _contents(data)
    if wanted != _CERTIFICATE and contents.count(wanted) > 1:
        raise refuse(f"it holds {wanted} more than once", "keep only one")
    try:
        return load(data)
    # The library's message may quote the file, which may be a key.
    except PARSE_ERRORS:
        if wanted == _KEY and _ENCRYPTED_KEY in contents:
            raise refuse(f"it holds {_ENCRYPTED_KEY}", "decrypt it with `openssl pkey`") from None
        if wanted in contents:
            raise refuse(f"it holds {wanted} that is damaged or cut short", "get the file again") from None
        if contents:
            raise refuse(f"it holds {' and '.join(dict.fromkeys(contents))}") from None
        raise refuse("it holds nothing of the kind" if data.strip() else "it is empty") from None


def _labels(data: bytes) -> list[bytes]:
    return re.findall(rb"-----BEGIN ([A-Z0-9 ]{1,40})-----", data)


def _contents(data: bytes) -> list[str]:
    """Describes what a file contains, without quoting it."""
    if labels := _labels(data):
        contents = [
            next((what for part, what in _LABELS.items() if part in label), "a PEM block of another kind")
            for label in labels
        ]
        is_encrypted = b"ENCRYPTED PRIVATE KEY" in labels or b"Proc-Type: 4,ENCRYPTED" in data
        return [_ENCRYPTED_KEY if what == _KEY and is_encrypted else what for what in contents]
    for what, load in ((_CERTIFICATE, _certificates), (_REQUEST, _request), (_KEY, _private_key)):
        try:
            load(data)
        except TypeError:
            return [_ENCRYPTED_KEY]
        except PARSE_ERRORS:
            continue
        return [what]
    # A sequence that starts with version 3, or the magic number of Java's own format.
    is_store = re.match(rb"\x30(\x80|\x82..)\x02\x01\x03|\xfe\xed\xfe\xed", data, re.DOTALL)
    return ["a PKCS #12 or Java key store"] if is_store else []
