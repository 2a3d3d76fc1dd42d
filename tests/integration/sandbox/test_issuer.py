from datetime import timedelta

import pytest
from cryptography import x509

from application_connector.kube import kinds
from application_connector.kube.objects import condition, dig
from application_connector.pki.issuing import KeyPair
from application_connector.sandbox.stand_ins import (
    CERTIFICATE,
    CERTIFICATE_REQUEST,
    CLUSTER_ISSUER,
    GARDENER_CERTIFICATE,
    ISSUER,
)
from tests.harness.waiting import eventually

LEAF = CERTIFICATE.named("leaf", "default")
GARDEN_LEAF = GARDENER_CERTIFICATE.named("leaf", "default")
SECRET = kinds.SECRET.named("leaf", "default")
SELF_SIGNED = {"name": "own", "kind": "ClusterIssuer"}


def ask(cluster, host="a.example.com", issuer=SELF_SIGNED):
    cluster.apply(CLUSTER_ISSUER.named("own").new(spec={"selfSigned": {}}))
    cluster.apply(LEAF.new(spec={"secretName": "leaf", "dnsNames": [host], "issuerRef": issuer}))


def issued(cluster, secret=SECRET):
    return eventually(lambda: KeyPair.from_secret_data(cluster[secret]["data"]).certificate)


def hosts(certificate):
    names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    return names.get_values_for_type(x509.DNSName)


def wait_for(cluster, type_, status, ref=LEAF):
    def check():
        certificate = cluster[ref]
        found = condition(certificate, type_)
        assert (found["status"], found["observedGeneration"]) == (
            status,
            certificate["metadata"]["generation"],
        )
        return found

    return eventually(check)


@pytest.fixture
def cluster(cluster):
    cluster.install_cert_manager()
    return cluster


def test_a_certificate_waits_for_its_issuer_and_is_signed_by_its_ca(cluster):
    ask(cluster, issuer={"name": "ca"})
    assert "not found" not in wait_for(cluster, "Issuing", "True")["message"]
    [request] = cluster.list(CERTIFICATE_REQUEST, "default")
    assert condition(request, "Ready")["message"] == 'Referenced "Issuer" not found'
    wait_for(cluster, "Ready", "False")
    assert SECRET not in cluster

    cluster.apply(ISSUER.named("ca", "default").new(spec={"ca": {"secretName": "ca"}}))
    ca_spec = {"secretName": "ca", "isCA": True, "commonName": "ca", "issuerRef": SELF_SIGNED}
    cluster.apply(CERTIFICATE.named("ca", "default").new(spec=ca_spec))
    wait_for(cluster, "Ready", "True")
    ca = kinds.SECRET.named("ca", "default")
    issued(cluster).verify_directly_issued_by(issued(cluster, ca))
    assert cluster[SECRET]["data"]["ca.crt"] == cluster[ca]["data"]["tls.crt"]


def test_a_new_spec_a_deleted_secret_and_a_renewal_each_give_a_new_certificate(cluster):
    ask(cluster)
    assert hosts(issued(cluster)) == ["a.example.com"]
    ask(cluster, "b.example.com")
    wait_for(cluster, "Ready", "True")
    before = issued(cluster)
    assert hosts(before) == ["b.example.com"]

    cluster.delete(SECRET)
    assert issued(cluster) != before

    cluster.issuer.renew(timedelta(days=3))
    eventually(lambda: issued(cluster).not_valid_after_utc < before.not_valid_after_utc - timedelta(days=80))


def test_issuance_can_be_held_failed_and_resumed(cluster):
    cluster.issuer.hold()
    ask(cluster)
    wait_for(cluster, "Issuing", "True")
    cluster.issuer.fail("over quota")
    assert wait_for(cluster, "Issuing", "False")["message"] == "over quota"
    assert SECRET not in cluster
    cluster.issuer.recover()
    wait_for(cluster, "Ready", "True")


def test_it_issues_again_after_its_crds_have_gone_and_come_back(cluster):
    ask(cluster)
    wait_for(cluster, "Ready", "True")
    cluster.remove_cert_manager()
    cluster.install_cert_manager()
    ask(cluster, "b.example.com")
    wait_for(cluster, "Ready", "True")
    assert hosts(issued(cluster)) == ["b.example.com"]


def test_gardener_reports_a_state_and_writes_the_secret_reference_back(cluster):
    cluster.install_gardener()
    cluster.issuer.fail("over quota")
    cluster.apply(GARDEN_LEAF.new(spec={"secretName": "leaf", "dnsNames": ["a.example.com"]}))
    eventually(lambda: dig(cluster[GARDEN_LEAF], "status", "state") == "Error")

    cluster.issuer.recover()
    wait_for(cluster, "Ready", "True", GARDEN_LEAF)
    certificate = cluster[GARDEN_LEAF]
    assert certificate["spec"]["secretRef"] == {"name": "leaf", "namespace": "default"}
    assert (certificate["status"]["state"], certificate["status"]["observedGeneration"]) == ("Ready", 2)
    issued(cluster).verify_directly_issued_by(cluster.issuer.public_ca.certificate)
