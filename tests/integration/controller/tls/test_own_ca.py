"""The key of our own CA, which external systems pin. The issuer is simulated."""

from application_connector.api import names
from application_connector.pki import issuing
from application_connector.sandbox import stand_ins
from tests.harness.waiting import eventually
from tests.helpers.tls import seen
from tests.helpers.tls.seen import ISSUED, OWN_CA

CHAIN = {f"{kind}/{names.OWN_CA}" for kind in ("Issuer", "Certificate", "Secret")}


def test_the_ca_stays_while_it_is_referenced_and_its_key_outlives_a_switch(cluster, module):
    ca = cluster[OWN_CA]
    module.set_spec(tls={"issuerRef": {"name": names.OWN_CA}})
    module.wait_for("Ready")
    module.reconcile_now()
    assert seen.certificate_things(cluster) >= CHAIN

    cluster.apply(stand_ins.CLUSTER_ISSUER.named("acme").new(spec={"acme": {}}))
    module.set_spec(tls={"issuerRef": {"kind": "ClusterIssuer", "name": "acme"}})
    module.wait_for("Ready")
    assert seen.certificate_things(cluster) & CHAIN == {f"Secret/{names.OWN_CA}"}

    module.set_spec(tls=None)
    module.wait_for("Ready")
    assert cluster[OWN_CA] == ca
    seen.served_certificate(cluster).verify_directly_issued_by(
        issuing.KeyPair.from_secret_data(ca["data"]).certificate
    )


def test_a_lost_key_is_announced_until_somebody_accepts_the_new_one(cluster, module):
    cluster.delete(OWN_CA)
    description = module.wait_for("Warning")["description"]
    assert "the owner of each connected system" in description
    assert [event["type"] for event in eventually(lambda: module.events("CAReplaced"))] == ["Warning"]

    ca = cluster[OWN_CA]["data"]
    assert cluster[ISSUED]["data"]["ca.crt"] == ca["tls.crt"]
    seen.served_certificate(cluster).verify_directly_issued_by(
        issuing.KeyPair.from_secret_data(ca).certificate
    )

    module.operator.restart()
    module.reconcile_now()
    assert module.condition("CertificateReady")["reason"] == "CAReplaced"
    module.set_spec(suspend=True)
    module.wait_for_condition("CertificateReady", True, "CAReplaced")
    annotation = description.split()[-1].rstrip(".")
    cluster.kubectl("-n", names.NAMESPACE, "annotate", names.PLURAL, module.ref.name, annotation)
    module.wait_for_condition("CertificateReady", True, "Ready")
    module.set_spec(suspend=False)
    module.wait_for("Ready")


def test_the_old_key_signs_again_once_it_is_put_back_by_hand(cluster, module):
    old = cluster[OWN_CA]["data"]
    cluster.delete(OWN_CA)
    module.wait_for_condition("CertificateReady", True, "CAReplaced")

    cluster.patch(OWN_CA, {"data": old})
    module.wait_for("Ready")
    assert cluster[ISSUED]["data"]["ca.crt"] == old["tls.crt"]
    seen.served_certificate(cluster).verify_directly_issued_by(
        issuing.KeyPair.from_secret_data(old).certificate
    )
