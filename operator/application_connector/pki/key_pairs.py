"""The certificate and key with which the gateway logs in to an external system."""

from datetime import datetime
from pathlib import Path

from cryptography import x509

from application_connector.errors import ExplainedError
from application_connector.kube.objects import timestamp
from application_connector.pki.certificates import PARSE_ERRORS, pem
from application_connector.pki.files import read_certificates, read_private_key
from application_connector.pki.keys import (
    MIN_RSA_BITS,
    belongs_to,
    is_strong_key,
    key_pem,
    load_key_to_compare,
)
from application_connector.pki.validity import Validity


def key_pair_from(certificate_file: Path, key_file: Path, now: datetime) -> dict[str, str]:
    chain, key = read_certificates(certificate_file), read_private_key(key_file)
    if not is_strong_key(key):
        raise ExplainedError(
            f"The key in {key_file} is weak, or of a kind that the gateway cannot use; get a certificate "
            f"for RSA with at least {MIN_RSA_BITS} bits, P-256, P-384, P-521 or Ed25519."
        )
    matching = [certificate for certificate in chain if belongs_to(certificate, key)]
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
    # The gateway expects the key's certificate first.
    ordered = [leaf, *(certificate for certificate in chain if certificate not in matching)]
    return {"crt": "".join(map(pem, ordered)), "key": key_pem(key).decode()}


def key_pair_validity(certificate: bytes, key: bytes) -> Validity | str:
    try:
        leaf = x509.load_pem_x509_certificate(certificate)  # The gateway pairs the key with the first.
        public_key, validity = leaf.public_key(), Validity.of(leaf)
    except PARSE_ERRORS:
        return "crt is not a PEM certificate"
    if (private_key := load_key_to_compare(key)) is None:
        return "key is not a PEM private key without a password"
    if private_key.public_key() != public_key:
        return "key does not belong to the first certificate in crt"
    return validity
