"""The rules that say where the server certificate comes from. The first match wins."""

from contextlib import suppress
from dataclasses import dataclass

from application_connector.api import names
from application_connector.api.domains import clean_domain
from application_connector.api.reasons import CertificateSource as Source
from application_connector.api.reasons import ConditionType, Reason
from application_connector.api.spec import Spec
from application_connector.api.tls import TLS
from application_connector.kube.objects import Object
from application_connector.module.conditions import Condition, failed, unreadable
from application_connector.module.dependencies import domain_in_use
from application_connector.module.facts import PROVIDER_KINDS, Facts, Unknown, first_unknown
from application_connector.module.inventory import PersistedState, Serving


@dataclass(frozen=True)
class ServerSecret:
    source: Source
    secret_name: str
    """What the Istio Gateway is to serve."""
    domain: str
    is_our_choice: bool = False
    is_last_resort: bool = False
    """It counts only if its Secret exists."""

    @property
    def host(self) -> str:
        return names.gateway_host(self.domain)

    @property
    def is_issued_for_us(self) -> bool:
        return self.source in PROVIDER_KINDS


def find_source(spec: Spec, facts: Facts, state: PersistedState) -> ServerSecret | Condition:
    """The Secret to serve, or why that cannot be told yet."""
    type_, domain = ConditionType.CERTIFICATE, domain_in_use(spec, facts, state)
    if facts.has_istio_namespace is False:
        message = f"Cannot be judged without the namespace {names.ISTIO_NAMESPACE}."
        return Condition(type_, None, Reason.ISTIO_MISSING, message)
    # The Gateway cannot be updated now, so a switch would prune the Secret that it still names.
    if (unknown := first_unknown([facts.has_istio_namespace, facts.istio_api])) is not None:
        return unreadable(type_, unknown)
    if domain is None:
        return Condition(type_, None, Reason.DOMAIN_MISSING, "Cannot be judged without a domain.")
    target = named_source(spec.tls, state, domain) or _choose(domain, spec.additional_domains, facts, state)
    if isinstance(target, Unknown):
        return unreadable(type_, target)
    if target.is_issued_for_us and isinstance(facts.certificate_providers, Unknown):
        return unreadable(type_, facts.certificate_providers)
    return target


def missing_provider(target: ServerSecret, certificates: list[Object], has_secret: bool) -> Condition | None:
    if target.is_last_resort and not has_secret:
        message = (
            "Nothing here can provide a server certificate; set spec.tls.secretName to a Secret in "
            f"{names.ISTIO_NAMESPACE}, or install cert-manager."
        )
    elif target.is_issued_for_us and not certificates:
        crds = " and ".join(kind.crd_name for kind in PROVIDER_KINDS[target.source])
        message = (
            f"spec.tls.issuerRef needs {crds}, which this cluster lacks; install it, or change spec.tls."
        )
    else:
        return None
    return failed(ConditionType.CERTIFICATE, Reason.NO_CERTIFICATE_PROVIDER, message)


def last_served(spec: Spec | None, state: PersistedState) -> Serving:
    """The Secret last applied to the Gateway, or at a first install the one that it will name."""
    named = named_source(spec.tls, state, domain="") if spec else None
    return state.serving or Serving(secret_name=named.secret_name if named else names.SERVED_SECRET)


def named_source(tls: TLS, state: PersistedState, domain: str) -> ServerSecret | None:
    """The rules that need no fact."""
    if tls.secret_name:
        return ServerSecret(Source.SECRET, tls.secret_name, domain)
    if tls.issuer_ref:
        return ServerSecret(tls.issuer_ref.source, names.SERVED_SECRET, domain)
    if state.adopted:
        return ServerSecret(Source.KYMA, names.KYMA_SECRET, domain)
    return None


def _choose(
    domain: str, additional: list[str], facts: Facts, state: PersistedState
) -> ServerSecret | Unknown:
    """Chosen once, so that installing an issuer for another purpose changes nothing for outside systems."""
    providers = facts.certificate_providers
    if isinstance(providers, Unknown):
        return providers
    # A domain that stays as an additional one keeps its source too, since its systems pin the CA.
    choice = state.choice
    if choice and choice.domain in (domain, *additional) and choice.source in {*providers, Source.KYMA}:
        return _chosen(choice.source, domain)
    if Source.GARDENER in providers:
        if isinstance(facts.shoot_domain, Unknown):
            return facts.shoot_domain
        if _is_within(domain, facts.shoot_domain):
            return _chosen(Source.GARDENER, domain)
    if Source.CERT_MANAGER in providers:
        return _chosen(Source.CERT_MANAGER, domain)
    return ServerSecret(Source.KYMA, names.KYMA_SECRET, domain, is_our_choice=True, is_last_resort=True)


def _chosen(source: Source, domain: str) -> ServerSecret:
    secret_name = names.KYMA_SECRET if source == Source.KYMA else names.SERVED_SECRET
    return ServerSecret(source, secret_name, domain, is_our_choice=True)


def _is_within(domain: str, shoot_domain: str | None) -> bool:
    with suppress(ValueError):
        return f".{domain}".endswith(f".{clean_domain(shoot_domain or '')}")
    return False
