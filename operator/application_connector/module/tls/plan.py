"""Which Secret the Istio Gateway serves next, and how it gets there without a gap. No I/O."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from application_connector.api import names
from application_connector.api.reasons import CertificateSource, ConditionType, Reason
from application_connector.api.spec import Spec
from application_connector.kube.objects import Object, Ref
from application_connector.module import refs
from application_connector.module.conditions import Condition, unreadable, waiting
from application_connector.module.dependencies import domain_in_use
from application_connector.module.facts import Facts, Live, first_unknown, known_objects
from application_connector.module.inventory import Choice, Inventory, PersistedState, Serving
from application_connector.module.tls.checks import (
    is_issued_by_the_lost_key,
    missing_provider,
    served_condition,
    source_problem,
)
from application_connector.module.tls.domain_checks import domain_condition
from application_connector.module.tls.domains import (
    Domains,
    domains_to_request,
    domains_to_serve,
    end_of_overlap,
    refuses_old_name,
    unique,
    usable_for,
)
from application_connector.module.tls.inputs import (
    TLSInput,
    gather_domains,
    gather_issuance,
    gather_progress,
    requested_certificates,
    secrets_that_matter,
    served_refs,
    served_secret,
    tls_refs,
)
from application_connector.module.tls.issuance import Issuance
from application_connector.module.tls.own_ca import accepted_key
from application_connector.module.tls.source import ServerSecret, find_source, last_served
from application_connector.module.trust.client_ca import carry_over
from application_connector.pki.tls_secrets import Leaf, is_signed_by, key_id, key_pair

_CERTIFICATE = ConditionType.CERTIFICATE
_SERVER_CERTIFICATES = frozenset(
    kind.named(names.CERTIFICATE, names.ISTIO_NAMESPACE)
    for kind in (refs.CERT_MANAGER_CERTIFICATE, refs.GARDENER_CERTIFICATE)
)


@dataclass(frozen=True)
class TLSPlan:
    serving: Serving
    choice: Choice | None
    conditions: list[Condition]
    objects: list[Object] = field(default_factory=list)
    client_ca_copy: Object | None = None
    """To be created before anything is applied."""
    leaf: Leaf | None = None
    """The certificate that is served."""
    is_settled: bool = False
    """No switch is under way, so what another source left behind may go."""
    superseded: frozenset[Ref] = frozenset()
    """To be deleted before anything is applied."""
    domains: tuple[str, ...] = ()
    """For the Gateway. The main domain comes first."""
    overlap_ends: datetime | None = None


def plan_tls(
    spec: Spec, facts: Facts, state: PersistedState, live: Live, now: datetime, *, is_preview: bool = False
) -> TLSPlan:
    """A preview has the domains with which a move will end, if the issuer signs them."""
    target = find_source(spec, facts, state)
    unknown = first_unknown(live[ref] for ref in tls_refs(spec, facts, state))
    if isinstance(target, Condition) or unknown is not None:
        why = target if isinstance(target, Condition) else unreadable(_CERTIFICATE, unknown)
        # Without istio-system nothing is served, so nothing waits.
        kept = () if facts.has_istio_namespace is False else state.domains
        wanted = tuple(filter(None, [domain_in_use(spec, facts, state)]))
        return TLSPlan(last_served(spec, state), state.choice, [why], domains=kept or wanted)

    known = known_objects(live)
    secrets = {name: known[refs.istio_secret(name)] for name in secrets_that_matter(target, state.serving)}
    domains = gather_domains(unique([target.domain, *spec.additional_domains]), state, secrets, now)
    progress = gather_progress(target, spec, facts, state, known, domains, now)
    requested = domains.wanted if is_preview else domains_to_request(domains, progress)
    certificates, ca = requested_certificates(target, spec, facts, requested), known.get(refs.OWN_CA)
    given = TLSInput(
        target=target,
        current=state.serving,
        secrets=secrets,
        issuance=gather_issuance(certificates, known),
        now=now,
        domains=domains,
        obstacle=missing_provider(target, certificates, secrets[target.secret_name] is not None),
        own_ca=ca,
        replaced_ca=ca if state.ca_key and key_id(ca) not in (None, state.ca_key) else None,
        is_overdue=progress.is_overdue,
        gives_up_old_name=refuses_old_name(domains, progress),
    )
    is_chosen = target.is_our_choice and not given.obstacle
    plan = plan_switch(
        given, certificates, Choice(source=target.source, domain=target.domain) if is_chosen else None
    )
    if is_preview and (certificates or target.domain in plan.domains):
        final = unique(each for each in domains.wanted if certificates or each in plan.domains)
        return replace(plan, domains=final)
    return replace(
        plan,
        # Undoing a move must find the old domain's source as it was.
        choice=plan.choice if plan.domains[0] == target.domain else state.choice,
        overlap_ends=end_of_overlap(domains, state.overlap_ends, now),
    )


def check_served(resource: Object, inventory: Inventory, live: Live, now: datetime) -> TLSPlan | None:
    """For a pass that applies nothing: judges what is served today. None if nothing is."""
    state, name, needed = inventory.state, served_secret(live, inventory), served_refs(live, inventory)
    if not (name and state.domain and needed <= live.keys()):
        return None
    serving = (
        state.serving if state.serving and state.serving.secret_name == name else Serving(secret_name=name)
    )
    if (unknown := first_unknown(live[ref] for ref in needed)) is not None:
        return TLSPlan(serving, state.choice, [unreadable(_CERTIFICATE, unknown)])
    secrets = {
        ref.name: obj for ref, obj in known_objects(live).items() if ref in {*needed, refs.ISSUED_SECRET}
    }
    target = ServerSecret(serving.source or CertificateSource.SECRET, name, state.domain)
    ca = known_objects(live).get(refs.OWN_CA)
    is_replaced = is_signed_by(secrets[name], ca) and key_id(ca) != accepted_key(state.ca_key, live, resource)
    given = TLSInput(
        target,
        serving,
        secrets,
        Issuance(),
        now,
        Domains((state.domain,)),
        replaced_ca=ca if is_replaced else None,
    )
    conditions = [served_condition(given, name, given.check(name))]
    return TLSPlan(serving, state.choice, conditions, leaf=given.check(name).leaf)


def plan_switch(given: TLSInput, certificates: list[Object], choice: Choice | None) -> TLSPlan:
    target = given.target
    copy = _served_copy(given)
    problem = source_problem(given)
    credential, first = _next_credential(given, problem, copy)
    # For as long as a switch away from it waits, our copy is still renewed and healed.
    if names.SERVED_SECRET not in (credential, target.secret_name):
        copy = None

    has_arrived = problem is None and credential == target.secret_name
    source = target.source if has_arrived else _source_meanwhile(given, credential)
    served = copy if copy and credential == names.SERVED_SECRET else given.secrets[credential]
    candidates = {*given.domains.wanted, *given.domains.served}
    stored, planned = (
        usable_for(each, candidates, given.now) for each in (given.secrets[credential], served)
    )
    domains = domains_to_serve(given.domains, stored, planned)
    status = given.check_content(credential, served, domains[:1])

    client_ca_copy = first if isinstance(first, dict) else None
    conflict = first if isinstance(first, Condition) else None
    if not (problem or conflict or has_arrived):
        problem = waiting(_CERTIFICATE, Reason.ISSUING, f"Copying the certificate to {names.SERVED_SECRET}.")
    about_domains = domain_condition(
        given, domains, status.leaf if status.is_usable else None, problem or conflict
    )
    if _concerns_only_additional_domains(problem, about_domains) and credential == target.secret_name:
        problem = None
    as_served = replace(given, target=replace(target, domain=domains[0]), domains=Domains(domains[:1]))
    return TLSPlan(
        serving=Serving(secret_name=credential, source=source),
        # A fallback counts as chosen only once it is served, so that an issuer that returns is used again.
        choice=None if target.is_last_resort and credential != target.secret_name else choice,
        conditions=[
            problem or served_condition(as_served, credential, status),
            *filter(None, [conflict, about_domains]),
        ],
        objects=[*certificates, *([copy] if copy else [])],
        client_ca_copy=client_ca_copy,
        leaf=status.leaf,
        is_settled=has_arrived,
        superseded=_superseded(given, certificates),
        domains=domains,
    )


def _concerns_only_additional_domains(problem: Condition | None, about_domains: Condition | None) -> bool:
    """The served certificate is fine then, and DomainReady quotes the issuer."""
    is_issuers = problem is not None and problem.reason in (Reason.ISSUING, Reason.ISSUANCE_FAILED)
    return is_issuers and about_domains is not None and about_domains.reason == Reason.DOMAIN_NOT_COVERED


def _superseded(given: TLSInput, certificates: list[Object]) -> frozenset[Ref]:
    if not certificates:
        return frozenset()
    # Another issuer's Certificate would fight with ours over the issued Secret.
    others = _SERVER_CERTIFICATES - set(map(Ref.of, certificates))
    return others | {refs.ISSUED_SECRET} if is_issued_by_the_lost_key(given) else others


def _served_copy(given: TLSInput) -> Object | None:
    """Only the key pair: with the issuer's `ca.crt` beside it, Istio would trust that CA for clients too."""
    is_wanted = given.target.is_issued_for_us
    if names.SERVED_SECRET not in given.secrets:
        return None
    # A host must leave the Gateway before it loses its certificate.
    is_served = given.current is not None and given.current.secret_name == names.SERVED_SECRET
    hosted = given.domains.working if is_served and not given.gives_up_old_name else ()
    copy, issued = given.check(names.SERVED_SECRET, hosted), given.check(names.ISSUED_SECRET, hosted)
    # What lies in the issued Secret may be from an earlier request until the Certificate is ready.
    may_follow = given.issuance.is_ready or not is_wanted or not copy.is_usable
    if issued.is_usable and may_follow:
        origin = names.ISSUED_SECRET
    elif copy.leaf:
        origin = names.SERVED_SECRET
    else:
        return None
    data = key_pair(given.secrets[origin])
    return refs.SERVED_SECRET.new(names.OWNER_LABELS, type="kubernetes.io/tls", data=data)


def _next_credential(
    given: TLSInput, problem: Condition | None, copy: Object | None
) -> tuple[str, Object | Condition | None]:
    """The Secret that the Gateway names next, and what has to come first."""
    new = given.target.secret_name
    old = given.current.secret_name if given.current else new
    if old == new:
        return new, None
    is_ready = problem is None and given.check(new).is_usable
    has_key_pair = given.check(old).leaf or (old == names.SERVED_SECRET and copy)
    if not is_ready and (given.obstacle or has_key_pair):
        return old, None
    first = carry_over(old, new, given.secrets)
    return (old if isinstance(first, Condition) else new), first


def _source_meanwhile(given: TLSInput, credential: str) -> CertificateSource | None:
    current = given.current
    if current and current.secret_name == credential and current.source:
        return current.source
    is_targets = credential == given.target.secret_name and not given.obstacle
    return given.target.source if is_targets else None
