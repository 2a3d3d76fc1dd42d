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
from application_connector.module.facts import Facts, Live, Unknown, first_unknown, known_objects
from application_connector.module.inventory import Choice, Inventory, PersistedState, Serving
from application_connector.module.tls import checks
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
    served_secret,
    tls_refs,
)
from application_connector.module.tls.issuance import Issuance, accepted_key
from application_connector.module.tls.source import ServerSecret, find_source, last_served, missing_provider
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
    """No switch is under way, so the objects of an earlier source may be pruned."""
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
        # Without istio-system nothing is served, so the domain can change at once.
        kept = () if facts.has_istio_namespace is False else state.domains
        wanted = tuple(filter(None, [domain_in_use(spec, facts, state)]))
        return TLSPlan(last_served(spec, state), state.choice, [why], domains=kept or wanted)

    known = known_objects(live)
    secrets = {name: known[refs.istio_secret(name)] for name in secrets_that_matter(target, state.serving)}
    domains = gather_domains(unique([target.domain, *spec.additional_domains]), state, secrets, now)
    progress = gather_progress(target, spec, facts, state, known, domains, now)
    requested = domains.wanted if is_preview else domains_to_request(domains, progress)
    certificates, ca = requested_certificates(target, spec, facts, requested), known.get(refs.OWN_CA)
    inputs = TLSInput(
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
    is_chosen = target.is_our_choice and not inputs.obstacle
    choice = Choice(source=target.source, domain=target.domain) if is_chosen else None
    plan = plan_switch(inputs, certificates, choice)
    if is_preview and (certificates or target.domain in plan.domains):
        final = unique(each for each in domains.wanted if certificates or each in plan.domains)
        return replace(plan, domains=final)
    return replace(
        plan,
        # The old domain's source is kept, in case the move is undone.
        choice=plan.choice if plan.domains[0] == target.domain else state.choice,
        overlap_ends=end_of_overlap(domains, state.overlap_ends, now),
    )


def check_served(resource: Object, inventory: Inventory, live: Live, now: datetime) -> TLSPlan | None:
    """For a pass that applies nothing: judges what is served today. None if nothing is."""
    state, name = inventory.state, served_secret(live, inventory)
    if not (name and state.domain and (served := refs.istio_secret(name)) in live):
        return None
    serving = state.serving
    if serving is None or serving.secret_name != name:
        serving = Serving(secret_name=name)
    if isinstance(live[served], Unknown):
        return TLSPlan(serving, state.choice, [unreadable(_CERTIFICATE, live[served])])
    known = known_objects(live)
    secrets = {ref.name: obj for ref, obj in known.items() if ref in (served, refs.ISSUED_SECRET)}
    target = ServerSecret(serving.source or CertificateSource.SECRET, name, state.domain)
    inputs = TLSInput(target, serving, secrets, Issuance(), now, Domains((state.domain,)))
    ca = known.get(refs.OWN_CA)
    if is_signed_by(secrets[name], ca) and key_id(ca) != accepted_key(state.ca_key, live, resource):
        inputs = replace(inputs, replaced_ca=ca)
    status = inputs.check(name)
    return TLSPlan(serving, state.choice, [checks.served_condition(inputs, name, status)], leaf=status.leaf)


def plan_switch(inputs: TLSInput, certificates: list[Object], choice: Choice | None) -> TLSPlan:
    target = inputs.target
    copy = _served_copy(inputs)
    problem = checks.source_problem(inputs)
    credential, prerequisite = _next_credential(inputs, problem, copy)
    # For as long as a switch away from it waits, our copy is still renewed and healed.
    if names.SERVED_SECRET not in (credential, target.secret_name):
        copy = None

    has_arrived = problem is None and credential == target.secret_name
    source = target.source if has_arrived else _source_during_switch(inputs, credential)
    served = copy if copy and credential == names.SERVED_SECRET else inputs.secrets[credential]
    candidates = {*inputs.domains.wanted, *inputs.domains.served}
    stored = usable_for(inputs.secrets[credential], candidates, inputs.now)
    planned = usable_for(served, candidates, inputs.now)
    domains = domains_to_serve(inputs.domains, stored, planned)
    status = inputs.check_content(credential, served, domains[:1])

    conflict = prerequisite if isinstance(prerequisite, Condition) else None
    if not (problem or conflict or has_arrived):
        problem = waiting(_CERTIFICATE, Reason.ISSUING, f"Copying the certificate to {names.SERVED_SECRET}.")
    usable_leaf = status.leaf if status.is_usable else None
    about_domains = checks.domain_condition(inputs, domains, usable_leaf, problem or conflict)
    if _concerns_only_additional_domains(problem, about_domains) and credential == target.secret_name:
        problem = None
    as_served = replace(inputs, target=replace(target, domain=domains[0]), domains=Domains(domains[:1]))
    return TLSPlan(
        serving=Serving(secret_name=credential, source=source),
        # A fallback counts as chosen only once it is served, so that an issuer that returns is used again.
        choice=None if target.is_last_resort and credential != target.secret_name else choice,
        conditions=[
            problem or checks.served_condition(as_served, credential, status),
            *filter(None, [conflict, about_domains]),
        ],
        objects=[*certificates, *([copy] if copy else [])],
        client_ca_copy=prerequisite if isinstance(prerequisite, dict) else None,
        leaf=status.leaf,
        is_settled=has_arrived,
        superseded=_superseded(inputs, certificates),
        domains=domains,
    )


def _concerns_only_additional_domains(problem: Condition | None, about_domains: Condition | None) -> bool:
    """The served certificate is fine then, and DomainReady quotes the issuer."""
    is_issuers = problem is not None and problem.reason in (Reason.ISSUING, Reason.ISSUANCE_FAILED)
    return is_issuers and about_domains is not None and about_domains.reason == Reason.DOMAIN_NOT_COVERED


def _superseded(inputs: TLSInput, certificates: list[Object]) -> frozenset[Ref]:
    if not certificates:
        return frozenset()
    # Another issuer's Certificate would fight with ours over the issued Secret.
    others = _SERVER_CERTIFICATES - set(map(Ref.of, certificates))
    return others | {refs.ISSUED_SECRET} if checks.is_issued_by_the_lost_key(inputs) else others


def _served_copy(inputs: TLSInput) -> Object | None:
    """Only the key pair: with the issuer's `ca.crt` beside it, Istio would trust that CA for clients too."""
    is_wanted = inputs.target.is_issued_for_us
    if names.SERVED_SECRET not in inputs.secrets:
        return None
    # A host must leave the Gateway before it loses its certificate.
    is_served = inputs.current is not None and inputs.current.secret_name == names.SERVED_SECRET
    hosted = inputs.domains.working if is_served and not inputs.gives_up_old_name else ()
    copy, issued = inputs.check(names.SERVED_SECRET, hosted), inputs.check(names.ISSUED_SECRET, hosted)
    # Until the Certificate is ready, the issued Secret may be from an earlier request.
    may_follow = inputs.issuance.is_ready or not is_wanted or not copy.is_usable
    if issued.is_usable and may_follow:
        origin = names.ISSUED_SECRET
    elif copy.leaf:
        origin = names.SERVED_SECRET
    else:
        return None
    data = key_pair(inputs.secrets[origin])
    return refs.SERVED_SECRET.new(names.OWNER_LABELS, type="kubernetes.io/tls", data=data)


def _next_credential(
    inputs: TLSInput, problem: Condition | None, copy: Object | None
) -> tuple[str, Object | Condition | None]:
    """The Secret that the Gateway names next, and what has to come first."""
    new = inputs.target.secret_name
    old = inputs.current.secret_name if inputs.current else new
    if old == new:
        return new, None
    is_ready = problem is None and inputs.check(new).is_usable
    has_key_pair = inputs.check(old).leaf or (old == names.SERVED_SECRET and copy)
    if not is_ready and (inputs.obstacle or has_key_pair):
        return old, None
    prerequisite = carry_over(old, new, inputs.secrets)
    return (old if isinstance(prerequisite, Condition) else new), prerequisite


def _source_during_switch(inputs: TLSInput, credential: str) -> CertificateSource | None:
    current = inputs.current
    if current and current.secret_name == credential and current.source:
        return current.source
    is_targets = credential == inputs.target.secret_name and not inputs.obstacle
    return inputs.target.source if is_targets else None
