"""The rules that say where the server certificate comes from. The first match wins."""

from contextlib import suppress
from dataclasses import dataclass

from application_connector import refs
from application_connector.api import names
from application_connector.api.domains import clean_domain
from application_connector.api.reasons import CertificateSource as Source
from application_connector.api.spec import TLS
from application_connector.lifecycle.facts import PROVIDER_KINDS, Facts, Unknown
from application_connector.lifecycle.inventory import PersistedState


@dataclass(frozen=True)
class ServerSecret:
    source: Source
    secret_name: str
    """What the Istio Gateway is to serve."""
    is_our_choice: bool = False
    is_last_resort: bool = False
    """It counts only if its Secret exists."""

    @property
    def is_issued_for_us(self) -> bool:
        return self.source in PROVIDER_KINDS


def given_target(tls: TLS, state: PersistedState) -> ServerSecret | None:
    """The rules that need no fact."""
    if tls.secret_name:
        return ServerSecret(Source.SECRET, tls.secret_name)
    if tls.issuer_ref:
        is_gardeners = tls.issuer_ref.group == refs.GARDENER_CERTIFICATE.group
        return ServerSecret(Source.GARDENER if is_gardeners else Source.CERT_MANAGER, names.SERVED_SECRET)
    if state.adopted:
        return ServerSecret(Source.KYMA, names.KYMA_SECRET)
    return None


def chosen_target(domain: str, facts: Facts, state: PersistedState) -> ServerSecret | Unknown:
    """Chosen once, so that installing an issuer for another purpose changes nothing for outside systems."""
    providers = facts.certificate_providers
    if isinstance(providers, Unknown):
        return providers
    if state.choice and state.choice.domain == domain and state.choice.source in {*providers, Source.KYMA}:
        return _chosen(state.choice.source)
    if Source.GARDENER in providers:
        if isinstance(facts.shoot_domain, Unknown):
            return facts.shoot_domain
        if _is_within(domain, facts.shoot_domain):
            return _chosen(Source.GARDENER)
    if Source.CERT_MANAGER in providers:
        return _chosen(Source.CERT_MANAGER)
    return ServerSecret(Source.KYMA, names.KYMA_SECRET, is_our_choice=True, is_last_resort=True)


def _chosen(source: Source) -> ServerSecret:
    return ServerSecret(
        source, names.KYMA_SECRET if source == Source.KYMA else names.SERVED_SECRET, is_our_choice=True
    )


def _is_within(domain: str, shoot_domain: str | None) -> bool:
    with suppress(ValueError):
        return f".{domain}".endswith(f".{clean_domain(shoot_domain or '')}")
    return False
