"""Reads what the certificate's decision rests on, or says why there is nothing to decide yet."""

import asyncio
from datetime import datetime

from application_connector import refs
from application_connector.api import names
from application_connector.api.reasons import ConditionType, Reason
from application_connector.api.spec import TLS
from application_connector.engine.resource_manager import Read
from application_connector.kube.errors import KubeError
from application_connector.kube.objects import Ref
from application_connector.lifecycle.conditions import Condition, failed, unreadable
from application_connector.lifecycle.facts import PROVIDER_KINDS, Facts, Unknown
from application_connector.lifecycle.inventory import Choice, PersistedState, Serving
from application_connector.lifecycle.tls.decision import Situation, TLSPlan, decide, secrets_that_matter
from application_connector.lifecycle.tls.issuance import Issuance, judge_issuance
from application_connector.lifecycle.tls.source import ServerSecret, chosen_target, given_target
from application_connector.render.certificates import certificate_objects

_CONDITIONS = (ConditionType.CERTIFICATE, ConditionType.CLIENT_CA)


async def plan_tls(
    tls: TLS, domain: str | None, facts: Facts, state: PersistedState, read: Read, now: datetime
) -> TLSPlan:
    given = given_target(tls, state)

    def undecided(conditions: list[Condition]) -> TLSPlan:
        first = Serving(secret_name=given.secret_name if given else names.SERVED_SECRET)
        return TLSPlan(state.serving or first, state.choice, conditions)

    def unknown(cause: object) -> TLSPlan:
        return undecided([unreadable(type_, cause) for type_ in _CONDITIONS])

    if isinstance(facts.has_istio_namespace, Unknown):
        return unknown(facts.has_istio_namespace)
    if not facts.has_istio_namespace:
        return undecided(_not_yet(Reason.ISTIO_MISSING, f"the namespace {names.ISTIO_NAMESPACE}"))
    # The Gateway may exist and cannot be written, so a switch would prune what it still serves.
    if isinstance(facts.istio_api, Unknown):
        return unknown(facts.istio_api)
    if domain is None:
        return undecided(_not_yet(Reason.DOMAIN_MISSING, "a domain"))
    target = given or chosen_target(domain, facts, state)
    if isinstance(target, Unknown):
        return unknown(target)
    if target.is_issued_for_us and isinstance(facts.certificate_providers, Unknown):
        return unknown(facts.certificate_providers)
    try:
        return await _plan_for(target, tls, domain, facts, state, read, now)
    except KubeError as error:
        return unknown(error)


async def _plan_for(
    target: ServerSecret,
    tls: TLS,
    domain: str,
    facts: Facts,
    state: PersistedState,
    read: Read,
    now: datetime,
) -> TLSPlan:
    wanted = sorted(secrets_that_matter(target, state.serving))
    found = await asyncio.gather(*(read(refs.istio_secret(name)) for name in wanted))
    secrets = dict(zip(wanted, found, strict=True))

    obstacle = _obstacle(target, facts, has_secret=secrets[target.secret_name] is not None)
    certificates = [] if obstacle else certificate_objects(target.source, tls.issuer_ref, domain)
    issuance = Issuance()
    if certificates:
        issuance = judge_issuance(certificates[-1], await read(Ref.of(certificates[-1])))

    situation = Situation(
        target=target,
        current=state.serving,
        host=names.gateway_host(domain),
        secrets=secrets,
        issuance=issuance,
        agent_may_run=facts.agent_configured is not False,
        now=now,
        obstacle=obstacle,
    )
    choice = Choice(source=target.source, domain=domain) if target.is_our_choice and not obstacle else None
    return decide(situation, certificates, choice)


def _obstacle(target: ServerSecret, facts: Facts, has_secret: bool) -> Condition | None:
    providers = facts.certificate_providers
    if target.is_last_resort and not has_secret:
        message = (
            "Nothing here can provide a server certificate; set spec.tls.secretName to a Secret in "
            f"{names.ISTIO_NAMESPACE}, or install cert-manager."
        )
    elif target.is_issued_for_us and not isinstance(providers, Unknown) and target.source not in providers:
        crds = " and ".join(kind.crd_name for kind in PROVIDER_KINDS[target.source])
        message = (
            f"spec.tls.issuerRef needs {crds}, which this cluster lacks; install it, or change spec.tls."
        )
    else:
        return None
    return failed(ConditionType.CERTIFICATE, Reason.NO_CERTIFICATE_PROVIDER, message)


def _not_yet(reason: Reason, what: str) -> list[Condition]:
    return [Condition(type_, None, reason, f"Cannot be judged without {what}.") for type_ in _CONDITIONS]
