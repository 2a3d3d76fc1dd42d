import pytest

from application_connector.api.reasons import CertificateSource as Source
from application_connector.api.spec import IssuerRef
from application_connector.lifecycle.tls.issuance import Issuance, issuance_of
from application_connector.render.certificates import certificate_objects
from tests.lifecycle.tls.samples import DOMAIN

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
