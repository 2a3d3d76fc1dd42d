"""The rules for the source, from spec, facts and persisted state to a plan."""

from dataclasses import replace

import pytest

from application_connector.api import names
from application_connector.api.reasons import CertificateSource as Source
from application_connector.api.spec import parse_spec
from application_connector.errors import ExplainedError
from application_connector.module.facts import Facts, IstioAPI, Unknown
from application_connector.module.inventory import Choice, PersistedState, Serving
from application_connector.module.tls.inputs import tls_refs
from application_connector.module.tls.plan import plan_tls
from tests.helpers.tls.samples import DOMAIN, NOW, tls_secret

FACTS = Facts(IstioAPI("v1"), True, DOMAIN, frozenset({Source.GARDENER, Source.CERT_MANAGER}), False, ())
ONLY_CERT_MANAGER = {"certificate_providers": frozenset({Source.CERT_MANAGER})}
NO_ISSUER = {"certificate_providers": frozenset()}
SECRETS = {name: tls_secret() for name in ("mine", names.KYMA_SECRET)}
OURS = Serving(secret_name=names.SERVED_SECRET, source=Source.CERT_MANAGER)
FRESH = PersistedState()


def chose(source, domain=DOMAIN):
    return PersistedState(choice=Choice(source=source, domain=domain))


def plan(tls=None, state=FRESH, secrets=SECRETS, **facts):
    spec, facts = parse_spec({"tls": tls or {}, "domainName": DOMAIN}), replace(FACTS, **facts)
    live = {ref: secrets.get(ref.name) for ref in tls_refs(spec, facts, state)}
    return plan_tls(spec, facts, state, live, NOW)


@pytest.mark.parametrize(
    ("tls", "state", "source"),
    [
        ({"secretName": "mine"}, PersistedState(adopted=True), "Secret"),
        ({"issuerRef": {"name": "a"}}, PersistedState(adopted=True), "CertManager"),
        ({"issuerRef": {"name": "a", "group": "cert.gardener.cloud"}}, chose(Source.KYMA), "Gardener"),
        ({}, PersistedState(adopted=True), "Kyma"),
    ],
)
def test_what_is_given_comes_first_and_clears_the_choice(tls, state, source):
    planned = plan(tls, state)
    assert (planned.serving.source, planned.choice) == (source, None)
    assert len(planned.objects) == ("issuerRef" in tls)


@pytest.mark.parametrize(
    ("state", "facts", "source"),
    [
        (FRESH, {}, "Gardener"),
        (FRESH, {"shoot_domain": "COM."}, "Gardener"),
        (FRESH, {"shoot_domain": "ample.com"}, "CertManager"),
        (FRESH, {"shoot_domain": f"under.{DOMAIN}"}, "CertManager"),
        (FRESH, {"shoot_domain": None}, "CertManager"),
        (FRESH, ONLY_CERT_MANAGER, "CertManager"),
        (FRESH, NO_ISSUER, "Kyma"),
        (chose(Source.KYMA), {}, "Kyma"),
        (chose(Source.CERT_MANAGER), {}, "CertManager"),
        (chose(Source.GARDENER), {"shoot_domain": None}, "Gardener"),
        (chose(Source.KYMA, "old.example.com"), {}, "Gardener"),
        (chose(Source.GARDENER), ONLY_CERT_MANAGER, "CertManager"),
    ],
)
def test_otherwise_a_source_is_chosen_once_for_a_domain(state, facts, source):
    planned = plan(state=state, **facts)
    assert planned.serving.source == source
    assert planned.choice == Choice(source=source, domain=DOMAIN)


@pytest.mark.parametrize("tls", [{}, {"issuerRef": {"name": "a"}}])
def test_without_a_provider_nothing_is_chosen_or_asked_for(tls):
    planned = plan(tls, secrets={}, **NO_ISSUER)
    assert (planned.conditions[0].reason, planned.choice, planned.objects) == (
        "NoCertificateProvider",
        None,
        [],
    )


def test_a_fallback_that_was_never_served_does_not_shut_out_a_returning_issuer():
    secrets = {names.SERVED_SECRET: tls_secret(), names.KYMA_SECRET: tls_secret(["*.local.kyma.dev"])}
    away = plan(state=PersistedState(serving=OURS), secrets=secrets, **NO_ISSUER)
    assert away.serving == OURS
    back = plan(state=PersistedState(serving=OURS, choice=away.choice), secrets=secrets, **ONLY_CERT_MANAGER)
    assert back.choice.source == "CertManager"


@pytest.mark.parametrize(
    "lost",
    [
        {"tls": {"secretName": "mine"}, "istio_api": Unknown("timed out")},
        {"tls": {"secretName": "mine"}, "has_istio_namespace": Unknown("timed out")},
        {"tls": {"secretName": "mine"}, "secrets": {"mine": Unknown("timed out")}},
        {"tls": {"issuerRef": {"name": "a"}}, "certificate_providers": Unknown("timed out")},
        {"certificate_providers": Unknown("timed out")},
        {"shoot_domain": Unknown("timed out")},
    ],
)
def test_a_failed_read_switches_and_prunes_nothing(lost):
    state = PersistedState(serving=OURS, choice=Choice(source=Source.CERT_MANAGER, domain="old.example.com"))
    planned = plan(state=state, **lost)
    assert (planned.serving, planned.choice, planned.is_settled) == (OURS, state.choice, False)
    assert "timed out" in planned.conditions[0].message


@pytest.mark.parametrize("name", [names.SERVED_SECRET, names.ISSUED_SECRET, names.OWN_CA, "a-cacert"])
def test_a_secret_that_we_would_prune_or_istio_takes_for_a_ca_cannot_be_given(name):
    with pytest.raises(ExplainedError, match="secretName"):
        parse_spec({"tls": {"secretName": name}})
