import pytest

from application_connector.api import names
from application_connector.api.reasons import CertificateSource as Source
from application_connector.api.tls import IssuerRef
from application_connector.module import refs
from application_connector.module.tls.issuance import Issuance, issuance_of
from application_connector.render.certificates import certificate_objects
from tests.helpers.tls.samples import DOMAIN

CERT_MANAGERS = certificate_objects(Source.CERT_MANAGER, IssuerRef(name="ca"), DOMAIN)[-1]
GARDENERS = certificate_objects(Source.GARDENER, None, DOMAIN)[-1]
READY = {"type": "Ready", "status": "True", "observedGeneration": 2}
FAILED = {"type": "Issuing", "status": "False", "reason": "Failed", "message": "no", "observedGeneration": 2}


def live(desired, status, **spec):
    return desired | {"metadata": {"generation": 2}, "spec": desired["spec"] | spec, "status": status}


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        ([], Issuance()),
        ([READY], Issuance(is_ready=True)),
        ([READY | {"observedGeneration": 1}], Issuance()),
        ([READY | {"status": "False", "message": "soon"}], Issuance(message="soon")),
        ([FAILED], Issuance(has_failed=True, message="no")),
        ([FAILED | {"reason": "policy.cert-manager.io"}], Issuance(has_failed=True, message="no")),
        ([FAILED | {"observedGeneration": 1}], Issuance(message="no")),
        ([READY, FAILED], Issuance(is_ready=True, message="no")),
    ],
)
def test_cert_managers_conditions_count_for_their_own_generation(conditions, expected):
    assert issuance_of(CERT_MANAGERS, live(CERT_MANAGERS, {"conditions": conditions})) == expected


@pytest.mark.parametrize(
    ("state", "generation", "expected"),
    [
        ("Ready", 2, Issuance(is_ready=True, message="said")),
        ("Pending", 2, Issuance(message="said")),
        ("Error", 2, Issuance(has_failed=True, message="said")),
        ("Revoked", 2, Issuance(has_failed=True, message="said")),
        ("Ready", 1, Issuance()),
        ("Error", 1, Issuance()),
    ],
)
def test_gardeners_state_counts_for_its_own_generation(state, generation, expected):
    status = {"state": state, "observedGeneration": generation, "message": "said"}
    assert issuance_of(GARDENERS, live(GARDENERS, status, secretRef={"name": "x"})) == expected


@pytest.mark.parametrize(
    ("spec", "is_ready"),
    [
        ({"dnsNames": ["old.example.com"]}, False),
        ({"issuerRef": {"name": "old"}}, False),
        ({"issuerRef": {"name": "ca", "kind": "ClusterIssuer"}}, False),
        ({"issuerRef": {"name": "ca", "kind": "Issuer"}}, True),
        ({"issuerRef": {"name": "ca"}}, True),
    ],
)
def test_only_an_answer_to_the_present_request_counts(spec, is_ready):
    answered = live(CERT_MANAGERS, {"conditions": [READY]}, **spec)
    assert issuance_of(CERT_MANAGERS, answered).is_ready == is_ready


@pytest.mark.parametrize(("name", "is_ready"), [("gateway.example.com", True), ("*.example.org", False)])
def test_gardeners_certificate_for_the_host_answers_a_request_for_the_wildcard(name, is_ready):
    answered = live(GARDENERS, {"state": "Ready", "observedGeneration": 2}, dnsNames=[name])
    assert issuance_of(GARDENERS, answered).is_ready == is_ready


def request(*conditions, certificate=names.CERTIFICATE, revision="4", kind="Issuer"):
    obj = refs.CERTIFICATE_REQUEST.named("r", "istio-system").new(
        spec={"issuerRef": {"name": "ca", "kind": kind}}, status={"conditions": list(conditions)}
    )
    marks = {
        "cert-manager.io/certificate-name": certificate,
        "cert-manager.io/certificate-revision": revision,
    }
    obj["metadata"]["annotations"] = marks
    return obj


PENDING = {"type": "Ready", "status": "False", "reason": "Pending", "message": "not found"}


@pytest.mark.parametrize(
    ("requests", "message"),
    [
        ([request(PENDING)], "Issuer istio-system/ca: not found"),
        ([request(PENDING, kind="ClusterIssuer")], "ClusterIssuer ca: not found"),
        ([request()], "Issuer istio-system/ca: CertificateRequest istio-system/r waits for approval"),
        (
            [request({"type": "Approved"})],
            "Issuer istio-system/ca: CertificateRequest istio-system/r waits for an answer",
        ),
        (
            [request(PENDING, revision="3"), request(PENDING, certificate=names.OWN_CA)],
            "Issuer istio-system/ca: soon",
        ),
        ([], "Issuer istio-system/ca: soon"),
    ],
)
@pytest.mark.parametrize("is_renewal", [False, True])
def test_a_wait_names_the_issuer_and_quotes_the_present_request(requests, message, is_renewal):
    conditions = [{"type": "Issuing", "status": "True", "message": "soon"}, *([READY] if is_renewal else [])]
    waiting = live(CERT_MANAGERS, {"conditions": conditions, "revision": 3})
    assert issuance_of(CERT_MANAGERS, waiting, requests) == Issuance(is_ready=is_renewal, message=message)
