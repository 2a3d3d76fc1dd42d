"""The sandbox's ingress behaves as Istio's does. No operator runs here."""

import ssl
import sys
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes

from application_connector.api import names
from application_connector.errors import ExplainedError
from application_connector.module import refs
from application_connector.pki import issuing
from application_connector.pki.signing import pem
from application_connector.sandbox import envoy_config, stand_ins
from application_connector.sandbox.session import run_sandbox
from application_connector.sandbox.stand_in_publisher import PublishedEvent
from application_connector.sandbox.stand_in_validator import refusal
from application_connector.sandbox.traffic_display import TrafficDisplay
from tests.harness.clients import new_ca
from tests.harness.ingress import ACCEPTED, CLOSED, HOST, UNTRUSTED, steady_traffic
from tests.harness.users_data import application

GATEWAY, ROUTES = refs.istio_objects("v1")
TO_VALIDATOR = {"route": [{"destination": {"host": names.VALIDATOR, "port": {"number": 8080}}}]}
LEGACY = '{"event-type": "a", "event-type-version": "v1", "event-time": "2030-01-01T00:00:00Z", "data": 1}'


def gateway(**tls):
    port = {"name": "https", "number": 443, "protocol": "HTTPS"}
    server = {"hosts": [HOST], "port": port, "tls": {"mode": "MUTUAL", "credentialName": "mine"} | tls}
    return GATEWAY.new(spec={"selector": {"istio": "ingressgateway"}, "servers": [server]})


def routes(**route):
    return ROUTES.new(spec={"hosts": [HOST], "gateways": [GATEWAY.name], "http": [TO_VALIDATOR | route]})


def revoking(ca, pair):
    now = datetime.now(UTC) - timedelta(minutes=1)
    entry = x509.RevokedCertificateBuilder(pair.certificate.serial_number, now).build()
    builder = x509.CertificateRevocationListBuilder(ca.certificate.subject, now, now + timedelta(days=1))
    return pem(builder.add_revoked_certificate(entry).sign(ca.key, hashes.SHA256()))


@pytest.mark.parametrize(
    ("separate", "inside", "expected"),
    [
        ({"cacert": "a", "ca.crt": "b"}, {"ca.crt": "c"}, {"trusted_ca": "a"}),
        ({"cacert": "", "ca.crt": "b"}, {}, {"trusted_ca": "b"}),
        ({"cacert": ""}, {"ca.crt": "c"}, None),
        (None, {"ca.crt": "c", "ca.crl": "list"}, {"trusted_ca": "c", "crl": "list"}),
        (None, {}, None),
        ({"cacert": "a", "crl": "list"}, {}, {"trusted_ca": "a", "crl": "list"}),
        ({"cacert": "a", "ca.crl": "list"}, {}, {"trusted_ca": "a"}),
    ],
)
def test_which_ca_is_sent(separate, inside, expected):
    secrets = {"mine-cacert": separate and {"data": separate}, "mine": {"data": inside}}
    sent = [
        {key: value["inline_bytes"] for key, value in each["validation_context"].items()}
        for each in envoy_config.secret_resources("mine-cacert", secrets)
    ]
    assert sent == ([expected] if expected else [])


@pytest.mark.parametrize(
    "objects",
    [
        (gateway(mode="OPTIONAL_MUTUAL"), routes()),
        (gateway(subjectAltNames=["erp"]), routes()),
        (gateway(caCertCredentialName="ca"), routes()),
        (gateway(), routes(match=[{"method": {"exact": "POST"}}])),
        (gateway(), routes(rewrite={"uri": "/"})),
    ],
)
def test_a_setting_that_is_not_translated_is_not_ignored(objects):
    with pytest.raises(ValueError, match=r"not simulated|must end in"):
        envoy_config.translate(*objects, "folder", 8443)


@pytest.mark.parametrize(
    ("path", "header", "status"),
    [
        ("/erp/events", 'Subject="CN=erp,O=Acme"', None),
        ("/erp/v2/events/more", 'Subject="CN=erp"', None),
        ("/erp/events", 'Subject="CN=ERP"', 403),
        ("/erp/events", r'Subject="CN=other,O=x\,CN=erp"', None),
        ("/erp/events", 'Subject="CN=erp",By=mesh;Subject=""', None),
        ("/erp/events", "", 500),
        ("/erp/v1/metadata", 'Subject="CN=erp"', 404),
        ("/shop/events", 'Subject="CN=shop"', 404),
        ("/crm/events", 'Subject="CN=crm"', 403),
        ("/crm/events", 'Subject="CN=c"', None),
    ],
)
def test_the_stand_in_validators_rule(path, header, status):
    applications = {"erp": application("erp"), "crm": application("crm", from_compass=True)}
    assert (refusal(path, header, applications) or [None])[0] == status


def test_without_envoy_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "envoy", None)
    with pytest.raises(ExplainedError, match=r"application-connector\[sandbox\]"):
        run_sandbox([], once=False, traffic=True)


def test_an_event_cannot_control_the_terminal(capsys):
    TrafficDisplay().event_arrived(PublishedEvent("erp", "\x1b[2J[bold]", "\x9b", "\n" * 1000))
    [line] = capsys.readouterr().out.splitlines()
    assert line.isprintable()
    assert "[bold]" in line


def test_envoy_follows_the_gateway_the_routes_and_the_secrets(cluster, ingress, caplog):
    cluster.install_istio()
    cluster.install([stand_ins._crd(refs.APPLICATION, scope="Cluster")])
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
