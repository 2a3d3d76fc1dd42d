import pytest

from application_connector.api import names
from application_connector.api.reasons import CertificateSource
from application_connector.api.tls import IssuerRef
from application_connector.kube.objects import Ref
from application_connector.render.certificates import certificate_objects
from tests.helpers.api.certificates import CLUSTER_ISSUER, DOMAIN, GARDENER_ISSUER, REQUESTS


@pytest.mark.parametrize("source", [CertificateSource.SECRET, CertificateSource.KYMA])
def test_an_existing_secret_needs_no_object(source):
    assert certificate_objects(source, None, DOMAIN) == []


@pytest.mark.parametrize(("source", "issuer"), REQUESTS)
def test_the_gateways_host_is_issued_into_our_labelled_secret(source, issuer):
    objects = certificate_objects(source, issuer, DOMAIN)
    spec = objects[-1]["spec"]
    assert objects[-1]["metadata"]["name"] == names.CERTIFICATE
    label = "*" if source == CertificateSource.GARDENER else "gateway"
    assert (spec["dnsNames"], spec["secretName"]) == ([f"{label}.{DOMAIN}"], names.ISSUED_SECRET)
    assert "commonName" not in spec
    assert (spec.get("secretLabels") or spec["secretTemplate"]["labels"]) == names.OWNER_LABELS
    for obj in objects:
        assert (Ref.of(obj).namespace, obj["metadata"]["labels"]) == ("istio-system", names.OWNER_LABELS)


@pytest.mark.parametrize(
    ("issuer", "api_version", "written"),
    [
        (
            CLUSTER_ISSUER,
            "cert-manager.io/v1",
            {"name": "le", "kind": "ClusterIssuer", "group": "cert-manager.io"},
        ),
        (GARDENER_ISSUER, "cert.gardener.cloud/v1alpha1", {"name": "mine", "namespace": "issuers"}),
    ],
)
def test_a_given_issuer_gets_one_certificate_of_its_group(issuer, api_version, written):
    (certificate,) = certificate_objects(issuer.source, issuer, DOMAIN)
    assert (certificate["apiVersion"], certificate["spec"]["issuerRef"]) == (api_version, written)


@pytest.mark.parametrize(
    ("issuer", "has_subject"),
    [
        (None, False),
        (IssuerRef(name=names.OWN_CA), False),
        (IssuerRef(name=names.OWN_CA, kind="ClusterIssuer"), True),
        (IssuerRef(name="self-signed"), True),
    ],
)
def test_any_issuer_that_may_be_self_signed_is_given_a_subject(issuer, has_subject):
    spec = certificate_objects(CertificateSource.CERT_MANAGER, issuer, DOMAIN)[-1]["spec"]
    assert spec.get("subject") == ({"organizations": ["Kyma Application Connector"]} if has_subject else None)


def test_without_an_issuer_cert_manager_gets_an_unbroken_chain():
    root, ca, issuer, leaf = certificate_objects(CertificateSource.CERT_MANAGER, None, DOMAIN)
    assert root["spec"] == {"selfSigned": {}}
    assert ca["spec"]["issuerRef"]["name"] == root["metadata"]["name"]
    assert (ca["spec"]["isCA"], ca["spec"]["privateKey"]) == (True, {"rotationPolicy": "Never"})
    assert issuer["spec"] == {"ca": {"secretName": ca["spec"]["secretName"]}}
    assert leaf["spec"]["issuerRef"]["name"] == issuer["metadata"]["name"]
    assert leaf["spec"]["privateKey"] == {"rotationPolicy": "Always"}
