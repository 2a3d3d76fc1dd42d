"""Who the ingress should trust, and what to say of it. Every doubt fails closed. No I/O."""

import heapq
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

from application_connector.api import names
from application_connector.api.clients import ClientState
from application_connector.api.reasons import ConditionType, Reason
from application_connector.errors import listing
from application_connector.kube.objects import Object, dig
from application_connector.module import refs
from application_connector.module.adoption.discovery import OWNER
from application_connector.module.conditions import Condition, fine, unreadable, waiting, warning
from application_connector.module.facts import Facts, IstioAPI, Unknown, first_unknown
from application_connector.module.inventory import Inventory
from application_connector.module.trust import revocation
from application_connector.module.trust.bundle import TrustBundle, fill, without_ended
from application_connector.module.trust.client_ca import ca_secret, client_ca_condition, expiring_ca
from application_connector.module.trust.clients import JudgedClient, held_back, judge_clients
from application_connector.module.trust.revocation import Expiries, blocked_by, blocking
from application_connector.pki.trust import ClientCA, ca_data, read_ca

_TYPE = ConditionType.CLIENT_CA
_SUSPENDED = "No new client is trusted while the ApplicationConnector is suspended or invalid."


@dataclass(frozen=True)
class TrustInput:
    credential: str
    """The server's Secret, by whose name Istio finds a client CA when there is no bundle."""
    secret_names: tuple[str, ...]
    secrets: Mapping[str, Object | Unknown | None]
    clients: list[Object] | Unknown
    applications: Mapping[str, Object] | Unknown
    is_recorded: bool
    """The inventory lists the bundle, so it stays in use."""
    may_admit: bool
    """False while the spec is suspended or invalid. Trust then only ends or follows its sources."""
    facts: Facts
    bundle: Object | Unknown | None = None
    gateway: Object | Unknown | None = None
    virtual_service: Object | Unknown | None = None
    deleted: Expiries = field(default_factory=dict)
    revoked: Expiries = field(default_factory=dict)

    @property
    def wants_bundle(self) -> bool:
        has_clients = isinstance(self.clients, list) and bool(self.clients)
        return self.is_recorded or bool(self.secret_names) or has_clients


@dataclass(frozen=True)
class TrustPlan:
    condition: Condition
    cas: list[ClientCA] = field(default_factory=list)
    clients: list[JudgedClient] = field(default_factory=list)
    """In the state that they are in once the ingress has all of this plan."""
    bundle: Object | None = None
    """To be applied. None leaves a stored one as it is."""
    secret_names: tuple[str, ...] = ()
    gateway_names_bundle: bool = False
    blocked: Collection[str] = ()
    """The fingerprints that the VirtualService refuses."""
    ever_trusted: Expiries = field(default_factory=dict)
    """For the next pass, which can tell a deleted client only by this."""
    deleted: Expiries = field(default_factory=dict)
    revoked: Expiries = field(default_factory=dict)
    virtual_service: Object | None = None
    """The live one with those refused, if it is not like that yet."""
    is_in_effect: bool = True
    """The bundle and the route are stored, so the clients' states are true."""


def plan_trust(inputs: TrustInput, now: datetime, last: TrustPlan | None = None) -> TrustPlan:
    listed = [] if isinstance(inputs.clients, Unknown) else inputs.clients
    clients = judge_clients(listed, inputs.applications, now)
    revoked = revocation.ever_revoked(inputs.revoked, clients, now)
    clients = revocation.without_copies(clients, revoked)
    plan = _plan_bundle(inputs, clients, now)

    live = inputs.virtual_service if isinstance(inputs.virtual_service, dict) else None
    is_unsure = first_unknown([inputs.clients, inputs.applications]) is not None
    before = last.ever_trusted if last else {}
    present = before if isinstance(inputs.clients, Unknown) else revocation.ever_trusted(plan.clients)
    deleted = revocation.still_deleted(inputs.deleted, before, present, now)
    blocked = revocation.to_block(clients, {**deleted, **revoked})
    if is_unsure:
        blocked.update(blocked_by(live))
    is_behind = live is not None and (blocked or blocked_by(live)) and blocking(live, blocked) != live
    is_stored = plan.bundle is None or (
        isinstance(inputs.bundle, dict) and inputs.bundle.get("data") == plan.bundle["data"]
    )
    return replace(
        plan,
        secret_names=inputs.secret_names,
        gateway_names_bundle=_gateway_names_bundle(inputs),
        blocked=blocked,
        ever_trusted=present,
        deleted=deleted,
        revoked=revoked,
        virtual_service=blocking(live, blocked) if live and is_behind else None,
        is_in_effect=is_stored
        and not is_behind
        and first_unknown([inputs.facts.istio_api, inputs.bundle, inputs.virtual_service]) is None,
    )


def with_trust(inventory: Inventory, plan: TrustPlan) -> Inventory:
    """With the bundle, and with what must be remembered of the plan."""
    recorded = inventory.with_state(
        trusted_secrets=(plan.secret_names or None) if plan.bundle else inventory.state.trusted_secrets,
        deleted_clients=dict(plan.deleted) or None,
        revoked_clients=dict(plan.revoked) or None,
    )
    return replace(recorded, objects=inventory.objects | {refs.TRUST_BUNDLE}) if plan.bundle else recorded


def next_change(plan: TrustPlan, now: datetime) -> list[datetime]:
    """When time alone gives another plan, if ever."""
    clients = (each.certificate.validity for each in plan.clients if each.certificate and not each.has_ended)
    periods = [*clients, *filter(None, (ca.validity for ca in plan.cas))]
    moments = (at for each in periods for at in (each.not_before, each.warn_at, each.not_after))
    return heapq.nsmallest(1, (at for at in moments if at > now))


def _plan_bundle(inputs: TrustInput, clients: list[JudgedClient], now: datetime) -> TrustPlan:
    facts = inputs.facts
    if obstacle := _obstacle(inputs):
        return TrustPlan(obstacle, clients=held_back(clients, obstacle.message))
    objects = [inputs.gateway, inputs.clients, inputs.applications, inputs.bundle, *inputs.secrets.values()]
    if (unknown := first_unknown([facts.istio_api, facts.has_istio_namespace, *objects])) is not None:
        unsure = [each if each.has_ended else each._replace(state=None) for each in clients]
        bundle = without_ended(inputs.bundle, clients) if isinstance(inputs.bundle, dict) else None
        return TrustPlan(unreadable(_TYPE, unknown), clients=unsure, bundle=bundle)

    secrets = {name: obj for name, obj in inputs.secrets.items() if not isinstance(obj, Unknown)}
    implicit = ca_secret(inputs.credential, secrets)
    named = dict.fromkeys([*([implicit] if any(ca_data(secrets[implicit])) else []), *inputs.secret_names])
    if inputs.is_recorded:
        # Istio takes the client CA of the Secret X from X-cacert, which may be the bundle's own name.
        # If the bundle were a source of itself, no CA could ever be removed from it.
        named.pop(names.TRUST_BUNDLE, None)
    sources = [read_ca(refs.istio_secret(name), secrets[name], now) for name in named]

    def without_bundle(condition: Condition, why: str = "") -> TrustPlan:
        return TrustPlan(condition, sources, held_back(clients, why or condition.message))

    if not (inputs.is_recorded or (inputs.wants_bundle and inputs.may_admit)):
        return without_bundle(client_ca_condition(inputs.credential, secrets, now), _SUSPENDED)
    if isinstance(inputs.bundle, dict) and not (inputs.is_recorded or OWNER.owns(inputs.bundle)):
        message = f"The operator needs the name of {refs.TRUST_BUNDLE} for its bundle; rename that Secret."
        return without_bundle(warning(_TYPE, Reason.CLIENT_CA_CONFLICT, message))

    if not inputs.may_admit:
        clients = [each if each.was_trusted else held_back([each], _SUSPENDED)[0] for each in clients]
    stored = inputs.bundle if inputs.is_recorded and isinstance(inputs.bundle, dict) else secrets[implicit]
    _, stored_crl = ca_data(stored)
    filled = fill(sources, clients, has_crl=bool(stored_crl))
    if filled.problem and filled.problem.reason == Reason.CLIENT_CA_CONFLICT and not inputs.is_recorded:
        return without_bundle(filled.problem)
    if not names_bundle(inputs.gateway):
        message = f"Waiting for the Istio Gateway to name {refs.TRUST_BUNDLE}."
        condition = filled.problem or waiting(_TYPE, Reason.ROLLING_OUT, message)
        return TrustPlan(condition, filled.cas, held_back(filled.clients, message), filled.secret)
    return TrustPlan(filled.problem or _in_use(filled, now), filled.cas, filled.clients, filled.secret)


def _obstacle(inputs: TrustInput) -> Condition | None:
    api = inputs.facts.istio_api
    if inputs.facts.has_istio_namespace is False:
        message = f"Cannot be judged without the namespace {names.ISTIO_NAMESPACE}."
        return Condition(_TYPE, None, Reason.ISTIO_MISSING, message)
    if inputs.wants_bundle and isinstance(api, IstioAPI) and api.version and not api.has_ca_credential:
        message = "ApplicationClients and spec.clientTrust need Istio 1.28 or later; upgrade Istio."
        return warning(_TYPE, Reason.CLIENT_TRUST_UNSUPPORTED, message)
    return None


def _gateway_names_bundle(inputs: TrustInput) -> bool:
    """Only once the bundle is stored, or the clients of today's CA would be refused meanwhile."""
    api = inputs.facts.istio_api
    is_stored = isinstance(inputs.bundle, dict) and OWNER.owns(inputs.bundle)
    is_supported = isinstance(api, IstioAPI) and api.has_ca_credential
    keeps_clients = is_stored or not isinstance(inputs.gateway, dict) or names_bundle(inputs.gateway)
    return inputs.is_recorded and is_supported and keeps_clients


def names_bundle(gateway: Object | Unknown | None) -> bool:
    servers = dig(gateway, "spec", "servers", default=[]) if isinstance(gateway, dict) else []
    return {dig(server, "tls", "caCertCredentialName") for server in servers} == {names.TRUST_BUNDLE}


def _in_use(bundle: TrustBundle, now: datetime) -> Condition:
    trusted = [f"the CA in {ca.secret.name}" for ca in bundle.cas]
    if any(each.state == ClientState.ACTIVE for each in bundle.clients):
        trusted.append("each Active ApplicationClient")
    if not trusted:
        message = (
            f"{refs.TRUST_BUNDLE} trusts no client; run `application-connector client issue`, or set "
            "spec.clientTrust.secretNames."
        )
        return Condition(_TYPE, False, Reason.CLIENT_CA_MISSING, message)
    message = f"{refs.TRUST_BUNDLE} trusts {listing(trusted, most=10)}."
    return expiring_ca(bundle.cas, now) or fine(_TYPE, message)
