"""Each source of the server certificate, with the real operator. The issuers are simulated."""

from datetime import timedelta

import pytest

from application_connector.api import names
from application_connector.kube.objects import Ref
from application_connector.module import refs
from application_connector.module.refs import istio_secret
from application_connector.sandbox import stand_ins
from tests.harness.waiting import eventually
from tests.lifecycle.tls import seen
from tests.lifecycle.tls.recording import hosts_of, issuer_of
from tests.lifecycle.tls.seen import CERTIFICATE, GARDENERS, HOST, ISSUED, SERVED


def wait_for_source(module, source):
    def is_ready_with_it():
        status = module.wait_for("Ready")
        assert status["tls"]["source"] == source

    eventually(is_ready_with_it)


def test_an_empty_spec_is_served_under_our_own_ca_through_renewals_and_a_new_domain(cluster, module):
    assert seen.server(cluster)["hosts"] == seen.routed_hosts(cluster) == [HOST]
    assert cluster[CERTIFICATE]["spec"]["dnsNames"] == [HOST]
    first = seen.served_certificate(cluster)
    assert issuer_of(first) == names.OWN_CA
    assert module.status()["tls"] == {
        "secretName": SERVED.name,
        "source": "CertManager",
        "notAfter": f"{first.not_valid_after_utc:%Y-%m-%dT%H:%M:%SZ}",
    }

    def holds_only_the_key_pair():
        issued = cluster[ISSUED]["data"]
        assert issued.pop("ca.crt")
        assert cluster[SERVED]["data"] == issued

    holds_only_the_key_pair()
    cluster.patch(SERVED, {"data": {"ca.crt": cluster[ISSUED]["data"]["ca.crt"]}}, manager="kubectl-edit")
    eventually(holds_only_the_key_pair)

    cluster.issuer.renew()
    eventually(lambda: seen.served_certificate(cluster) != first)
    holds_only_the_key_pair()

    # The certificate of the old domain stays until there is one for the new.
    cluster.issuer.fail("the quota is used up")
    cluster.set_shoot_domain("new.example.com")
    assert "the quota is used up" in module.wait_for("Error", "IssuanceFailed")["description"]
    assert hosts_of(seen.served_certificate(cluster)) == [HOST]

    cluster.issuer.recover()
    module.wait_for("Ready")
    new = ["gateway.new.example.com"]
    assert seen.server(cluster)["hosts"] == seen.routed_hosts(cluster) == new
    assert hosts_of(seen.served_certificate(cluster)) == new
    urls = [value for value in seen.agent_environment(module).values() if "example.com" in value]
    assert len(urls) == 2
    assert all(url.startswith("https://") and ".new.example.com" in url for url in urls)


def test_a_given_secret_may_be_late_wrong_near_its_end_or_deleted(cluster, operator, connector):
    cluster.install_istio()
    cluster.install_cert_manager()
    cluster.set_shoot_domain()
    connector.create(tls={"secretName": "mine"})
    operator.start()
    mine = istio_secret("mine")
    assert "istio-system/mine" in connector.wait_for("Error", "SecretMissing")["description"]

    cluster.secret("mine", **{"tls.crt": "no certificate", "tls.key": "no key"})
    connector.wait_for("Error", "SecretInvalid")
    cluster.delete(mine)
    cluster.tls_secret("mine", ["other.example.com"])
    assert "other.example.com" in connector.wait_for("Error", "HostMismatch")["description"]
    cluster.tls_secret("mine", validity=timedelta(days=-1))
    connector.wait_for("Error", "Expired")
    cluster.tls_secret("mine", validity=timedelta(days=3), age=timedelta(days=87))
    assert "expires on" in connector.wait_for("Warning")["description"]
    assert connector.condition("Ready")["status"] == "True"

    cluster.tls_secret("mine", [f"*.{connector.domain}"])
    assert connector.wait_until_settled()["tls"]["source"] == "Secret"
    assert seen.credential(cluster) == "mine"
    assert seen.certificate_things(cluster) == {"Secret/mine"}

    before = seen.inventory(cluster)
    cluster.mark()
    cluster.delete(mine)
    connector.wait_for("Error", "SecretMissing")
    assert seen.inventory(cluster) == before
    assert seen.credential(cluster) == "mine"
    cluster.tls_secret("mine")
    connector.wait_for("Ready")
    assert {write.resource for write in cluster.writes()} <= {"applicationconnectors/status", "events"}


@pytest.mark.slow
def test_a_source_is_chosen_once_and_again_only_for_cause(cluster, operator, connector):
    cluster.install_istio()
    cluster.set_shoot_domain()
    connector.create()
    operator.start()
    assert "spec.tls.secretName" in connector.wait_for("Error", "NoCertificateProvider")["description"]

    cluster.install_cert_manager()
    wait_for_source(connector, "CertManager")
    chosen = seen.served_certificate(cluster)

    # Gardener would come first. Each repair shows that a pass has run since it came.
    cluster.install_gardener()
    cluster.delete(SERVED)
    eventually(lambda: SERVED in cluster)
    operator.kill()
    cluster.delete(SERVED)
    operator.start()
    eventually(lambda: SERVED in cluster)
    wait_for_source(connector, "CertManager")
    assert GARDENERS not in cluster
    assert seen.served_certificate(cluster) == chosen

    connector.set_spec(domainName=f"under.{connector.domain}")
    wait_for_source(connector, "Gardener")
    assert "issuerRef" not in cluster[GARDENERS]["spec"]
    assert issuer_of(seen.served_certificate(cluster)) == seen.PUBLIC_CA

    connector.set_spec(domainName="outside.example.org")
    wait_for_source(connector, "CertManager")
    assert GARDENERS not in cluster

    kymas = cluster.tls_secret("kyma-gateway-certs", ["*.outside.example.org"])
    cluster.remove_cert_manager()
    wait_for_source(connector, "Kyma")
    assert seen.credential(cluster) == "kyma-gateway-certs"
    assert seen.certificate_things(cluster) == {
        f"Secret/{ref.name}" for ref in (Ref.of(kymas), *refs.OWN_SECRETS)
    }
    assert cluster[Ref.of(kymas)] == kymas


@pytest.mark.slow
def test_the_module_gets_ready_under_the_real_crds(cluster, operator, connector):
    cluster.install_real_crds("istio", "cert-manager", "cert-manager-requests", "gardener")
    cluster.set_shoot_domain()
    connector.create()
    operator.start()
    wait_for_source(connector, "Gardener")
    assert seen.server(cluster)["hosts"] == [HOST]
    assert hosts_of(seen.served_certificate(cluster)) == [f"*.{connector.domain}"]

    connector.set_spec(domainName="outside.example.org")
    wait_for_source(connector, "CertManager")
    assert len(cluster.list(stand_ins.ISSUER, names.ISTIO_NAMESPACE)) == 2
    assert hosts_of(seen.served_certificate(cluster)) == ["gateway.outside.example.org"]

    connector.set_spec(tls={"issuerRef": {"name": "absent"}})
    eventually(
        lambda: (
            'Issuer istio-system/absent: Referenced "Issuer" not found' in connector.status()["description"]
        )
    )


def test_an_issuer_may_be_missing_unready_denied_and_self_signed(cluster, module):
    def waits_because(words):
        eventually(
            lambda: (
                f"ClusterIssuer theirs: {words}" in module.wait_for("Processing", "Issuing")["description"]
            )
        )

    before, issuer = seen.served_certificate(cluster), stand_ins.CLUSTER_ISSUER.named("theirs")
    module.set_spec(tls={"issuerRef": {"name": issuer.name, "kind": issuer.kind.name}})
    waits_because('Referenced "ClusterIssuer" not found')
    cluster.apply(issuer.new(spec={"ca": {"secretName": "absent"}}))
    waits_because("Referenced issuer is not ready")

    cluster.issuer.deny("no policy allows it")
    assert "no policy allows it" in module.wait_for("Error", "IssuanceFailed")["description"]
    assert seen.served_certificate(cluster) == before

    cluster.apply(issuer.new(spec={"selfSigned": {}}))
    cluster.issuer.recover()
    module.wait_for("Ready")
    assert issuer_of(seen.served_certificate(cluster)) == "O=Kyma Application Connector"
