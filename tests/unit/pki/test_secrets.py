import base64
import ssl
from datetime import timedelta

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import (
    BestAvailableEncryption,
    Encoding,
    NoEncryption,
    PrivateFormat,
)

from application_connector.pki import issuing
from application_connector.pki.tls_secrets import check_secret
from tests.helpers.tls.samples import DAY, HOST, NOW, pair, secret, tls_secret

GOOD, OTHER = pair(), pair()
RSA = rsa.generate_private_key(65537, 2048)
LOCKED = GOOD.key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, BestAvailableEncryption(b"x")).decode()


def holding(certificate=GOOD.certificate_pem, key=GOOD.key_pem, **more):
    return secret(**{"tls.crt": certificate, "tls.key": key}, **more)


def with_an_x400_name():
    der = pair(["0\x00"]).certificate.public_bytes(Encoding.DER)
    return ssl.DER_cert_to_PEM_cert(der.replace(b"\x82\x020\x00", b"\xa3\x020\x00"))


def with_key(key):
    made = issuing.issue([HOST], signer=OTHER, not_before=NOW - DAY, key=key)
    pem = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return holding(made.certificate_pem, pem.decode())


def damaged(part):
    numbers = RSA.private_numbers()
    parts = {
        name: getattr(numbers, name) for name in ("p", "q", "d", "dmp1", "dmq1", "iqmp", "public_numbers")
    }
    return rsa.RSAPrivateNumbers(**parts | {part: parts[part] + 2}).private_key(
        unsafe_skip_rsa_key_validation=True
    )


CASES = {
    "exact host": (holding(), None),
    "wildcard": (tls_secret(["*.example.com"]), None),
    "capitals": (tls_secret(["a.org", "Gateway.EXAMPLE.com"]), None),
    "chain": (holding(GOOD.certificate_pem + OTHER.certificate_pem), None),
    "CRLF": (holding(GOOD.certificate_pem.replace("\n", "\r\n"), GOOD.key_pem.replace("\n", "\r\n")), None),
    "generic keys": (secret(cert=GOOD.certificate_pem, key=GOOD.key_pem), None),
    "issuer's clock ahead": (tls_secret(age=timedelta(minutes=-4)), None),
    "key in both": (holding(GOOD.certificate_pem + GOOD.key_pem), None),
    "text around": (holding(f"friendlyName: Zürich\n{GOOD.certificate_pem}end\n"), None),
    "junk beside it": (holding(**{"ca.crt": "junk"}), None),
    "RSA": (with_key(RSA), None),
    "P-521": (with_key(ec.generate_private_key(ec.SECP521R1())), None),
    "Ed25519": (with_key(ed25519.Ed25519PrivateKey.generate()), None),
    "short RSA": (with_key(rsa.generate_private_key(65537, 1024)), "SecretInvalid"),
    "other curve": (with_key(ec.generate_private_key(ec.SECP256K1())), "SecretInvalid"),
    **{
        f"damaged {part}": (with_key(damaged(part)), "SecretInvalid")
        for part in ("d", "dmp1", "dmq1", "iqmp")
    },
    "chain cut off": (holding(GOOD.certificate_pem + OTHER.certificate_pem[:200]), "SecretInvalid"),
    "no line break between": (holding(GOOD.certificate_pem.strip() + OTHER.certificate_pem), "SecretInvalid"),
    "byte order mark": (holding("\ufeff" + GOOD.certificate_pem), "SecretInvalid"),
    "byte order mark in key": (holding(key="\ufeff" + GOOD.key_pem), "SecretInvalid"),
    "key on one line": (holding(key=GOOD.key_pem.replace("\n", " ")), "SecretInvalid"),
    "absent": (None, "SecretMissing"),
    "no data": ({}, "SecretInvalid"),
    "empty key": (holding(key=""), "SecretInvalid"),
    "no PEM": (holding("text"), "SecretInvalid"),
    "odd name type": (holding(with_an_x400_name()), "SecretInvalid"),
    "foreign key": (holding(key=OTHER.key_pem), "SecretInvalid"),
    "locked key": (holding(key=LOCKED), "SecretInvalid"),
    "chain reversed": (holding(OTHER.certificate_pem + GOOD.certificate_pem), "SecretInvalid"),
    "generic keys win": (
        {"data": holding()["data"] | secret(cert="text", key="text")["data"]},
        "SecretInvalid",
    ),
    "other host": (tls_secret(["example.com"]), "HostMismatch"),
    "wildcard too high": (tls_secret(["*.com"]), "HostMismatch"),
    "wildcard too low": (tls_secret([f"*.{HOST}"]), "HostMismatch"),
    "no DNS name": (tls_secret([]), "HostMismatch"),
    "just expired": (tls_secret(age=90 * DAY), "Expired"),
    "not yet valid": (tls_secret(age=-DAY), "Expired"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_secret_is_judged_as_istio_would_read_it(case):
    given, reason = CASES[case]
    verdict = check_secret(given, HOST, NOW)
    assert verdict.reason == reason
    assert verdict.is_usable == (not verdict.problem) == (reason is None)
    for value in filter(None, (given or {}).get("data", {}).values()):
        assert value not in verdict.problem
        assert base64.b64decode(value).decode() not in verdict.problem


@pytest.mark.parametrize(("lifetime", "notice"), [(365, 14), (90, 9), (1, 0.1)])
def test_the_warning_comes_14_days_or_a_tenth_of_life_ahead_whichever_is_shorter(lifetime, notice):
    leaf = check_secret(tls_secret(lifetime=lifetime * DAY), HOST, NOW).leaf
    assert leaf.not_after - leaf.warn_at == notice * DAY
    assert {leaf.warn_at, leaf.not_after} <= set(leaf.deadlines)
