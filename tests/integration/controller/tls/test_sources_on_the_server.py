"""Each source of the server certificate, with the real operator. The issuers are simulated."""

from datetime import timedelta

from application_connector.api import names
from application_connector.module.refs import istio_secret
from application_connector.sandbox import stand_ins
from tests.harness.waiting import eventually, eventually_passes
from tests.helpers.tls import seen
from tests.helpers.tls.recording import hosts_of, issuer_of
from tests.helpers.tls.seen import CERTIFICATE, HOST, ISSUED, SERVED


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
    eventually_passes(holds_only_the_key_pair)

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
