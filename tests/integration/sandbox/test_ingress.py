"""The sandbox's ingress behaves as Istio's does. No operator runs here."""

import ssl
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes

from application_connector.module import refs
from application_connector.pki import issuing
from application_connector.pki.certificates import pem
from application_connector.sandbox import stand_ins
from tests.harness.clients import new_ca
from tests.harness.ingress import ACCEPTED, CLOSED, UNTRUSTED, steady_traffic
from tests.harness.users_data import application
from tests.helpers.sandbox.ingress import gateway, routes

LEGACY = '{"event-type": "a", "event-type-version": "v1", "event-time": "2030-01-01T00:00:00Z", "data": 1}'


def revoking(ca, pair):
    now = datetime.now(UTC) - timedelta(minutes=1)
    entry = x509.RevokedCertificateBuilder(pair.certificate.serial_number, now).build()
    builder = x509.CertificateRevocationListBuilder(ca.certificate.subject, now, now + timedelta(days=1))
    return pem(builder.add_revoked_certificate(entry).sign(ca.key, hashes.SHA256()))


def test_envoy_follows_the_gateway_the_routes_and_the_secrets(cluster, ingress, caplog):
    cluster.install_istio()
    cluster.install([stand_ins.schemaless_crd(refs.APPLICATION, scope="Cluster")])
    ca = new_ca()
    pair, leaked = (issuing.issue(common_name="erp", signer=ca) for _ in range(2))
    cluster.tls_secret("mine")
    cluster.secret("mine-cacert", cacert=ca.certificate_pem)
    for obj in (application("erp"), routes(match=[{"uri": {"regex": "/erp/.*"}}]), gateway()):
        cluster.apply(obj)
    erp = ingress.system(pair).wait_for(ACCEPTED)

    structured = {"content-type": "application/cloudevents+json"}
    assert erp.send("/erp/v1/events", body=LEGACY) == 200
    assert (
        erp.send(headers=structured, body='{"specversion": "1.0", "type": "b", "source": "s", "id": "1"}')
        == 204
    )
    assert [erp.send(f"/erp/{path}", "GET") for path in ("events", "v1/events", "v2/events")] == [405] * 3
    assert [erp.send("/erp/v1/events"), erp.send(headers={"ce-id": ""}), erp.send(headers=structured)] == [
        400
    ] * 3
    assert [erp.send("/shop/erp/events"), erp.send(headers={"host": "other.example.com"})] == [404] * 2
    assert [each.type for each in ingress.events[-2:]] == ["a.v1", "b"]
    assert ingress.system(pair, host="other.example.com").send() in CLOSED
    assert ingress.system(issuing.issue(common_name="Acme, Inc.", signer=ca)).send() == 503

    with ingress.system(leaked).connect() as kept:
        assert kept.send() == ACCEPTED
        cluster.tls_secret("mine")
        cluster.secret("mine-cacert", cacert=ca.certificate_pem, crl=revoking(ca, leaked))
        ingress.system(leaked).wait_for("SSLV3_ALERT_CERTIFICATE_REVOKED")
        assert (erp.send(), kept.send(), kept.is_closing) == (ACCEPTED, ACCEPTED, False)

    old = ingress.system(pair)
    old.context.maximum_version = ssl.TLSVersion.TLSv1_2
    assert old.send() == ACCEPTED
    cluster.apply(gateway(minProtocolVersion="TLSV1_3"))
    old.wait_for("TLSV1_ALERT_PROTOCOL_VERSION")

    cluster.secret("other-cacert", cacert=new_ca().certificate_pem)
    with pytest.raises(AssertionError, match=UNTRUSTED), steady_traffic(erp):  # noqa: PT012
        cluster.apply(gateway(caCertCredentialName="other-cacert"))
        erp.wait_for(UNTRUSTED)

    cluster.apply(gateway(subjectAltNames=["erp"]))
    erp.wait_for("ConnectionRefusedError")
    assert "'subjectAltNames' is not simulated" in caplog.text
