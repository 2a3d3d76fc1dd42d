"""Reads TLS Secrets as Istio does. No message here holds a Secret's value."""

import base64
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.asymmetric.types import CertificatePublicKeyTypes
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from application_connector.api.mistakes import shown
from application_connector.api.reasons import Reason
from application_connector.errors import when
from application_connector.kube.objects import Object, dig
from application_connector.pki.chain import has_plain_headers, is_readable, needed_cas

_WARNING_TIME = timedelta(days=14)
# An issuer's clock may be ahead of ours.
CLOCK_SKEW = timedelta(minutes=5)
LEAST_RSA_BITS = 2048
# A name with a part of the wrong ASN.1 type raises TypeError.
X509_ERRORS = (TypeError, x509.DuplicateExtension, x509.InvalidVersion, x509.UnsupportedGeneralNameType)


@dataclass(frozen=True)
class ChainCA:
    subject: str
    not_before: datetime
    not_after: datetime

    def __str__(self) -> str:
        return f"the CA {shown(self.subject)}"


@dataclass(frozen=True)
class Leaf:
    """The certificate of a key pair."""

    hosts: tuple[str, ...]
    not_before: datetime
    own_end: datetime
    cas: tuple[ChainCA, ...] = ()
    """The CAs above it, where one of them may shorten its life."""

    @property
    def ending_ca(self) -> ChainCA | None:
        """The first to end, if that is before the certificate itself."""
        earlier = (ca for ca in self.cas if ca.not_after < self.own_end)
        return min(earlier, key=lambda ca: ca.not_after, default=None)

    @property
    def not_after(self) -> datetime:
        return self.ending_ca.not_after if self.ending_ca else self.own_end

    @property
    def warn_at(self) -> datetime:
        ends = [(self.not_before, self.own_end), *((ca.not_before, ca.not_after) for ca in self.cas)]
        return min(
            end - min(_WARNING_TIME, (end - start) / 10) for start, end in ends if end == self.not_after
        )

    @property
    def deadlines(self) -> tuple[datetime, ...]:
        """When its status changes just because time passes."""
        starts = (self.not_before, *(ca.not_before for ca in self.cas))
        return (*(start - CLOCK_SKEW for start in starts), self.warn_at, self.not_after, self.own_end)

    def covers(self, host: str) -> bool:
        return host in self.hosts or f"*.{host.partition('.')[2]}" in self.hosts


@dataclass(frozen=True)
class SecretStatus:
    leaf: Leaf | None
    """None unless the Secret holds a key pair."""
    reason: Reason | None = None
    problem: str = ""
    """Completes "The Secret ...". Empty if it is usable."""

    @property
    def is_usable(self) -> bool:
        return self.reason is None


def check_secret(secret: Object | None, host: str, now: datetime) -> SecretStatus:
    if secret is None:
        return SecretStatus(None, Reason.SECRET_MISSING, "does not exist")
    pair, ca = key_pair(secret), dig(secret, "data", "ca.crt", default="")
    leaf = _parse(pair["tls.crt"], pair["tls.key"], ca) if pair else "lacks the keys tls.crt and tls.key"
    if isinstance(leaf, str):
        return SecretStatus(None, Reason.SECRET_INVALID, leaf)
    if not leaf.covers(host):
        covered = ", ".join(leaf.hosts[:5]) or "no DNS name"
        return SecretStatus(leaf, Reason.HOST_MISMATCH, f"has a certificate for {covered}, not for {host}")
    if now >= leaf.own_end:
        return SecretStatus(leaf, Reason.EXPIRED, f"has a certificate that expired on {when(leaf.own_end)}")
    if now < leaf.not_before - CLOCK_SKEW:
        return SecretStatus(
            leaf, Reason.EXPIRED, f"has a certificate that is not valid before {when(leaf.not_before)}"
        )
    for each in leaf.cas:
        if not each.not_before - CLOCK_SKEW <= now < each.not_after:
            period = f"from {when(each.not_before)} to {when(each.not_after)}"
            problem = f"has a certificate under {each}, which is valid only {period}"
            return SecretStatus(leaf, Reason.SECRET_INVALID, problem)
    return SecretStatus(leaf)


def key_pair(secret: Object | None) -> dict[str, str] | None:
    """The data that Istio would serve, under the standard keys, still in base64."""
    data = dig(secret, "data", default={})
    for certificate, key in (("cert", "key"), ("tls.crt", "tls.key")):
        if data.get(certificate) and data.get(key):
            return {"tls.crt": data[certificate], "tls.key": data[key]}
    return None


@lru_cache(maxsize=8)
def _parse(certificate: str, key: str, ca: str) -> Leaf | str:
    text = base64.b64decode(certificate)
    try:
        leaf, *others = x509.load_pem_x509_certificates(text)
        public_key = leaf.public_key()
        alternatives = [
            each.value for each in leaf.extensions if isinstance(each.value, x509.SubjectAlternativeName)
        ]
        cas = tuple(
            ChainCA(each.subject.rfc4514_string(), each.not_valid_before_utc, each.not_valid_after_utc)
            for each in needed_cas(leaf, [*others, *certificates_if_any(ca)])
        )
    except (ValueError, UnsupportedAlgorithm, *X509_ERRORS):
        return "has no readable PEM certificate"
    if not is_readable(text):
        return "has a certificate that is cut off, or whose BEGIN or END line has other characters on it"
    if problem := _key_problem(base64.b64decode(key), public_key):
        return problem
    hosts = tuple(host.lower() for each in alternatives for host in each.get_values_for_type(x509.DNSName))
    return Leaf(hosts, leaf.not_valid_before_utc, leaf.not_valid_after_utc, cas)


def certificates_if_any(encoded: str) -> list[x509.Certificate]:
    """Envoy does not serve `ca.crt`, so junk there does not spoil the key pair."""
    with suppress(ValueError, *X509_ERRORS):
        return x509.load_pem_x509_certificates(base64.b64decode(encoded))
    return []


def _key_problem(pem: bytes, public_key: CertificatePublicKeyTypes) -> str | None:
    """Why Envoy would not load it. Python's TLS library could say so only of a key in a file."""
    try:
        # The key is only compared, never used, and checking a long RSA key blocks for most of a second.
        key = load_pem_private_key(pem, None, unsafe_skip_rsa_key_validation=True)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        return "has no readable PEM key without a passphrase"
    if not has_plain_headers(pem):
        return "has a key whose BEGIN line has other characters on it"
    if key.public_key() != public_key:
        return "has a key that does not belong to its first certificate"
    match key:
        case rsa.RSAPrivateKey() if key.key_size >= LEAST_RSA_BITS:
            return None if _is_consistent(key.private_numbers()) else "has a damaged RSA key"
        case ec.EllipticCurvePrivateKey(curve=ec.SECP256R1() | ec.SECP384R1() | ec.SECP521R1()):
            return None
        case ed25519.Ed25519PrivateKey():
            return None
    return f"has a key that Envoy refuses, unlike RSA of {LEAST_RSA_BITS} bits or more and EC on P-256"


def _is_consistent(key: rsa.RSAPrivateNumbers) -> bool:
    """The quick half of checking an RSA key, which finds a changed character in its file."""
    p, q, public = key.p, key.q, key.public_numbers
    return (
        min(p, q) > 1
        and p * q == public.n
        and (key.dmp1, key.dmq1) == (key.d % (p - 1), key.d % (q - 1))
        and key.iqmp * q % p == 1
    )
