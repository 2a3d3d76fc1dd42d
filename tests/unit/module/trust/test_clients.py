"""Whether an ApplicationClient deserves trust."""

import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.x509.oid import ExtendedKeyUsageOID

from application_connector.module.trust.clients import judge_clients, status_of
from application_connector.pki import issuing
from application_connector.pki.certificates import pem
from tests.helpers.tls.samples import DAY, NOW
from tests.helpers.trust.samples import ERP, TRUSTED, ca, client

CA, GOOD = ca(), client()


def signed(name="CN=erp", *extensions, key=None, signer=CA):
    builder = x509.CertificateBuilder(
        signer.certificate.subject,
        x509.Name.from_rfc4514_string(name),
        (key or CA.key).public_key(),
        1,
        NOW - DAY,
        NOW + 300 * DAY,
    )
    for extension in extensions:
        builder = builder.add_extension(extension, critical=False)
    return client(certificate=pem(builder.sign(signer.key, hashes.SHA256())), issuer=signer.certificate_pem)


def with_spec(obj, **changes):
    return obj | {"spec": obj["spec"] | changes}


def with_bits_for_a_name(obj):
    """The common name as a BIT STRING, which the library refuses with a TypeError."""
    der = ssl.PEM_cert_to_DER_cert(obj["spec"]["certificate"])
    return with_spec(obj, certificate=ssl.DER_cert_to_PEM_cert(der.replace(b"\x0c\x03erp", b"\x03\x03erp")))


CASES = {
    "issued by us": (GOOD, "Active", "trusts it"),
    "from another CA": (signed(), "Active", "trusts it"),
    "CRLF": (with_spec(GOOD, issuer=GOOD["spec"]["issuer"].replace("\n", "\r\n")), "Active", "trusts it"),
    "near its end": (client(age=340 * DAY), "Active", "expires soon"),
    "not valid yet": (client(age=-DAY), "Pending", "not valid before"),
    "expired": (client(age=365 * DAY), "Expired", "issue another"),
    "expired issuer": (signed(signer=ca(days_left=0)), "Expired", "issue another"),
    "revoked": (client(revoked=True), "Revoked", "revoked"),
    "revoked and unreadable": (client(revoked=True, issuer="hello"), "Revoked", "revoked"),
    "unreadable": (client(certificate="hello"), "Invalid", "one PEM certificate"),
    "a malformed name": (with_bits_for_a_name(GOOD), "Invalid", "one PEM certificate"),
    "a second CA": (
        with_spec(GOOD, issuer=GOOD["spec"]["issuer"] + CA.certificate_pem),
        "Invalid",
        "one PEM",
    ),
    "another issuer": (client(issuer=GOOD["spec"]["issuer"]), "Invalid", "not signed by"),
    "another name": (signed("CN=shop"), "Invalid", "exactly CN=erp"),
    "capitals": (signed("CN=ERP"), "Invalid", "exactly CN=erp"),
    "more than a name": (signed(r"CN=erp,O=x\,CN=shop"), "Invalid", "exactly CN=erp"),
    "itself a CA": (signed("CN=erp", x509.BasicConstraints(True, None)), "Invalid", "is a CA"),
    "no CA": (signed(signer=issuing.issue(common_name="leaf", not_before=NOW - DAY)), "Invalid", "not a CA"),
    "for servers": (
        signed("CN=erp", x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH])),
        "Invalid",
        "not meant for a client",
    ),
    "weak key": (signed(key=rsa.generate_private_key(65537, 1024)), "Invalid", "2048 bits"),
    "no Application": (client(application="gone"), "Invalid", "does not exist"),
    "of Compass": (client(application="compass"), "Invalid", "belongs to Compass"),
    "Application going": (client(application="going"), "Invalid", "does not exist"),
    "same Application": (client(status=TRUSTED), "Active", "trusts it"),
    "recreated Application": (client(status={"applicationUID": "0"}), "Invalid", "an earlier Application"),
}
APPLICATIONS = {
    "erp": ERP,
    "compass": ERP | {"spec": {"compassMetadata": {}}},
    "going": {"metadata": {"uid": "2", "deletionTimestamp": "2030-01-01T00:00:00Z"}},
}


@pytest.mark.parametrize("case", CASES)
def test_the_state_of_a_client(case):
    obj, state, words = CASES[case]
    [judged] = judge_clients([obj], APPLICATIONS, NOW)
    assert (judged.state, words in judged.message) == (state, True), judged.message


def test_a_copy_of_a_revoked_client_does_not_bring_its_issuer_back():
    judged = judge_clients([with_spec(GOOD, revoked=True), GOOD, client()], APPLICATIONS, NOW)
    assert [each.state for each in judged] == ["Revoked", "Invalid", "Active"]


def test_a_client_stays_tied_to_its_first_application_while_that_is_gone():
    [judged] = judge_clients([client(status=TRUSTED)], {}, NOW)
    assert status_of(judged).items() >= {"state": "Invalid", "applicationUID": "1"}.items()


@pytest.mark.parametrize("case", CASES)
def test_kstatus_takes_only_an_active_or_revoked_client_for_healthy(case):
    obj, state, _ = CASES[case]
    [judged] = judge_clients([obj], APPLICATIONS, NOW)
    expected = {"Active": [], "Revoked": [], "Pending": ["Reconciling"]}.get(state, ["Stalled"])
    assert [each["type"] for each in status_of(judged).get("conditions", [])] == expected
