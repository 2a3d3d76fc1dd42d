"""Switches between sources, judged afterwards by every state that the API server went through."""

from itertools import groupby

from application_connector.api import names
from application_connector.kube.objects import Ref
from application_connector.module.refs import istio_secret
from application_connector.sandbox import stand_ins
from tests.harness.clients import new_ca
from tests.harness.waiting import eventually
from tests.helpers.tls import seen
from tests.helpers.tls.recording import Recording, assert_serves
from tests.helpers.tls.seen import CERTIFICATE, GARDENERS, ISSUED, OWN_CA, PUBLIC_CA, SERVED

CLIENT_CA = new_ca("Compass").certificate_pem


def test_no_switch_leaves_the_gateway_without_a_usable_secret_or_its_client_ca(cluster, module):
    cluster.configure_agent()
    users = [cluster.secret(f"{SERVED.name}-cacert", cacert=CLIENT_CA)]
    module.wait_for_condition("ClientCAReady", True)
    own_chain = seen.certificate_things(cluster)
    recording = Recording(cluster)

    # To a Secret: first it is missing, then another client CA is in the way.
    module.set_spec(tls={"secretName": "mine"})
    module.wait_for("Error", "SecretMissing")
    rival = cluster.secret("mine-cacert", cacert="another CA")
    users.append(cluster.tls_secret("mine"))
    assert "mine-cacert" in module.wait_for("Warning", "ClientCAConflict")["description"]
    assert seen.certificate_things(cluster) >= own_chain
    before = seen.served_certificate(cluster)
    cluster.issuer.renew()
    eventually(lambda: seen.served_certificate(cluster) != before)
    assert cluster[Ref.of(rival)] == rival

    cluster.delete(Ref.of(rival))
    assert module.wait_for("Ready")["tls"]["source"] == "Secret"
    users.append(cluster[istio_secret("mine-cacert")])
    assert seen.certificate_things(cluster) == {f"Secret/{ref.name}" for ref in (OWN_CA, *map(Ref.of, users))}
    assert seen.agent_environment(module)["APP_CA_CERTIFICATES_SECRET"] == "istio-system/mine-cacert"

    # Back to our own CA, with a slow issuer.
    cluster.issuer.hold()
    module.set_spec(tls=None)
    assert module.wait_for("Processing", "Issuing")["tls"]["secretName"] == "mine"
    cluster.issuer.recover()
    assert module.wait_for("Ready")["tls"]["source"] == "CertManager"

    # To Gardener, whose API is late and whose issuer fails at first.
    module.set_spec(tls={"issuerRef": {"group": "cert.gardener.cloud", "name": "own", "namespace": "garden"}})
    assert "cert.gardener.cloud" in module.wait_for("Error", "NoCertificateProvider")["description"]
    cluster.issuer.fail("no such zone")
    cluster.install_gardener()
    assert "no such zone" in module.wait_for("Error", "IssuanceFailed")["description"]
    assert OWN_CA in cluster
    assert CERTIFICATE not in cluster, "two Certificates would fight over the issued Secret"
    cluster.issuer.recover()
    assert module.wait_for("Ready")["tls"]["source"] == "Gardener"
    assert cluster[GARDENERS]["spec"]["issuerRef"] == {"name": "own", "namespace": "garden"}
    eventually(lambda: not cluster.list(stand_ins.ISSUER, names.ISTIO_NAMESPACE))
    assert OWN_CA in cluster

    # To an issuer of cert-manager.
    cluster.apply(stand_ins.CLUSTER_ISSUER.named("acme").new(spec={"acme": {}}))
    issuer = {"group": "cert-manager.io", "kind": "ClusterIssuer", "name": "acme"}
    module.set_spec(tls={"issuerRef": issuer | {"namespace": None}})
    assert module.wait_for("Ready")["tls"]["source"] == "CertManager"
    assert (
        cluster[CERTIFICATE]["spec"]["issuerRef"].items() >= {"kind": "ClusterIssuer", "name": "acme"}.items()
    )
    assert GARDENERS not in cluster

    served = []
    for moment in recording.moments():
        name, signer = assert_serves(moment, CLIENT_CA)
        served.append((name, signer))
        assert name != SERVED.name or ISSUED in moment, "pruned before the switch"
        assert signer != names.OWN_CA or OWN_CA in moment, "pruned before the switch"
    ours, mine = (SERVED.name, names.OWN_CA), ("mine", PUBLIC_CA)
    assert [each for each, _ in groupby(served)] == [ours, mine, ours, (SERVED.name, PUBLIC_CA)]

    for secret in users:
        assert cluster[Ref.of(secret)] == secret
        assert not [line for line in seen.inventory(cluster) if line.endswith(f"/{Ref.of(secret).name}")]
    assert users[0]["data"]["cacert"] not in module.operator.log()
