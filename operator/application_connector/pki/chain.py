"""Reads a list of PEM certificates as a TLS library does, and follows it as a client does."""

import re
import ssl
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import takewhile

import certifi
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from application_connector.pki.certificates import has_signed

_HEADER = re.compile(rb"^-----BEGIN [A-Z0-9 ]+-----[ \t\r]*$", re.MULTILINE)


def has_plain_headers(pem: bytes) -> bool:
    """Envoy and Go overlook a block whose header shares its line, even with a byte order mark."""
    return pem.count(b"-----BEGIN ") == len(_HEADER.findall(pem))


def is_readable(certificates: bytes) -> bool:
    """OpenSSL decides, since `cryptography` skips a last certificate that was cut off."""
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(
            cadata=certificates.decode("ascii", "ignore")
        )
    except (ssl.SSLError, ValueError):
        return False
    return has_plain_headers(certificates)


def needed_cas(leaf: x509.Certificate, others: Sequence[x509.Certificate]) -> list[x509.Certificate]:
    """The CAs among `others` that a client needs to verify the leaf. Empty if all outlast the leaf."""
    cas, start, end = list(_issuers(leaf, others)), leaf.not_valid_before_utc, leaf.not_valid_after_utc
    if all(ca.not_valid_before_utc <= start and end <= ca.not_valid_after_utc for ca in cas):
        return []  # The usual case, which then need not load the public roots.
    return list(takewhile(lambda ca: not _is_a_public_root(ca), cas))


def _issuers(leaf: x509.Certificate, others: Sequence[x509.Certificate]) -> Iterator[x509.Certificate]:
    current, unused = leaf, list(others)
    while current.issuer != current.subject and (issuers := [ca for ca in unused if has_signed(ca, current)]):
        # A CA may be there twice, as when it was renewed with the same key.
        current = max(issuers, key=lambda ca: ca.not_valid_after_utc)
        unused = [ca for ca in unused if ca not in issuers]
        yield current


def _is_a_public_root(ca: x509.Certificate) -> bool:
    """Clients have their own copy of such a root, and ignore the cross-signed one that a server sends."""
    key = ca.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    return key in _public_roots(certifi.where())


@cache
def _public_roots(path: str) -> bytes:
    """As DER. Some have the serial number 0, which `cryptography` is going to refuse."""
    return b"".join(ssl.create_default_context(cafile=path).get_ca_certs(binary_form=True))
