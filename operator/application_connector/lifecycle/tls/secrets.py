"""Reads TLS Secrets as Istio does. No message here holds a Secret's value."""

import base64
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from application_connector.api.reasons import Reason
from application_connector.kube.objects import Object, dig

_WARNING_TIME = timedelta(days=14)
# An issuer's clock may be ahead of ours.
_CLOCK_SKEW = timedelta(minutes=5)
X509_ERRORS = (x509.DuplicateExtension, x509.InvalidVersion, x509.UnsupportedGeneralNameType)


@dataclass(frozen=True)
class Leaf:
    """The certificate of a key pair."""

    hosts: tuple[str, ...]
    not_before: datetime
    not_after: datetime

    @property
    def warn_at(self) -> datetime:
        return self.not_after - min(_WARNING_TIME, (self.not_after - self.not_before) / 10)

    @property
    def deadlines(self) -> tuple[datetime, ...]:
        """When its status changes just because time passes."""
        return (self.not_before - _CLOCK_SKEW, self.warn_at, self.not_after)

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
    pair = key_pair(secret)
    leaf = _parse(pair["tls.crt"], pair["tls.key"]) if pair else "lacks the keys tls.crt and tls.key"
    if isinstance(leaf, str):
        return SecretStatus(None, Reason.SECRET_INVALID, leaf)
    if not leaf.covers(host):
        covered = ", ".join(leaf.hosts[:5]) or "no DNS name"
        return SecretStatus(leaf, Reason.HOST_MISMATCH, f"has a certificate for {covered}, not for {host}")
    if now >= leaf.not_after:
        return SecretStatus(leaf, Reason.EXPIRED, f"has a certificate that expired on {when(leaf.not_after)}")
    if now < leaf.not_before - _CLOCK_SKEW:
        return SecretStatus(
            leaf, Reason.EXPIRED, f"has a certificate that is not valid before {when(leaf.not_before)}"
        )
    return SecretStatus(leaf)


def key_pair(secret: Object | None) -> dict[str, str] | None:
    """The data that Istio would serve, under the standard keys, still in base64."""
    data = dig(secret, "data", default={})
    for certificate, key in (("cert", "key"), ("tls.crt", "tls.key")):
        if data.get(certificate) and data.get(key):
            return {"tls.crt": data[certificate], "tls.key": data[key]}
    return None


def when(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"


@lru_cache(maxsize=8)
def _parse(certificate: str, key: str) -> Leaf | str:
    try:
        leaf = x509.load_pem_x509_certificates(base64.b64decode(certificate))[0]
        public_key = leaf.public_key()
        alternatives = [
            each.value for each in leaf.extensions if isinstance(each.value, x509.SubjectAlternativeName)
        ]
    except (ValueError, UnsupportedAlgorithm, *X509_ERRORS):
        return "has no readable PEM certificate"
    try:
        # The key is only compared, never used, and checking a long RSA key blocks for most of a second.
        private_key = load_pem_private_key(base64.b64decode(key), None, unsafe_skip_rsa_key_validation=True)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        return "has no readable PEM key without a passphrase"
    if private_key.public_key() != public_key:
        return "has a key that does not belong to its first certificate"
    hosts = tuple(host.lower() for each in alternatives for host in each.get_values_for_type(x509.DNSName))
    return Leaf(hosts, leaf.not_valid_before_utc, leaf.not_valid_after_utc)
