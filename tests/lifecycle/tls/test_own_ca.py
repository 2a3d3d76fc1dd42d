"""The key of our own CA, which external systems pin. The issuer is simulated."""

import pytest

from application_connector.api import names
from application_connector.kube.objects import Ref
from application_connector.module import refs
from application_connector.module.tls.own_ca import accepted_key, key_id
from application_connector.pki import issuing
from application_connector.sandbox import stand_ins
from tests.harness.waiting import eventually
from tests.lifecycle.tls import seen
from tests.lifecycle.tls.seen import ISSUED, OWN_CA

CHAIN = {f"{kind}/{names.OWN_CA}" for kind in ("Issuer", "Certificate", "Secret")}
OLD, NEW = ({"data": issuing.issue(common_name=names.OWN_CA, is_ca=True).secret_data()} for _ in range(2))


def written_by(manager, *keys):
    entry = {"manager": manager, "fieldsV1": {"f:data": {f"f:{key}": {} for key in keys}}}
    return NEW | {"metadata": {"managedFields": [entry]}}


@pytest.mark.parametrize(
    ("known", "live", "annotated", "expected"),
    [
        (None, None, None, None),
        (None, NEW, None, NEW),
        (OLD, None, None, OLD),
        (OLD, NEW, None, OLD),
        (OLD, NEW, OLD, OLD),
        (OLD, NEW, NEW, NEW),
        (OLD, written_by(names.RESTORE_FIELD_MANAGER, "tls.key"), None, NEW),
        (OLD, written_by(names.RESTORE_FIELD_MANAGER, "ca.crt"), None, OLD),
        (OLD, written_by("cert-manager", "tls.key"), None, OLD),
    ],
)
def test_only_a_person_accepts_a_new_key(known, live, annotated, expected):
    resource = {"metadata": {"annotations": {names.ACCEPT_CA_ANNOTATION: key_id(annotated)}}}
    assert accepted_key(key_id(known), {refs.OWN_CA: live}, resource) == key_id(expected)


def test_a_key_that_was_lost_before_we_first_looked_is_not_accepted():
    old = issuing.KeyPair.from_secret_data(OLD["data"])
    issued = {"data": issuing.issue(["example.com"], signer=old).secret_data(ca=old)}
    assert accepted_key(None, {refs.OWN_CA: NEW, refs.ISSUED_SECRET: issued}, {}) == key_id(OLD)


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


@pytest.mark.slow
def test_a_users_secret_with_the_name_of_our_ca_survives_a_lost_inventory(cluster, operator, connector):
    cluster.install_istio()
    cluster.set_shoot_domain()
    cluster.tls_secret("mine")
    theirs = [cluster.secret(ref.name, note="not the operator's") for ref in refs.OWN_SECRETS]
    connector.create(tls={"secretName": "mine"})
    operator.start()
    connector.wait_for("Ready")

    operator.kill()
    cluster.delete(refs.INVENTORY)
    operator.start()
    connector.reconcile_now()
    connector.wait_for("Ready")
    connector.delete()
    connector.wait_until_gone()
    assert [cluster[Ref.of(each)] for each in theirs] == theirs
