"""Which Secret the Istio Gateway serves next, and how it gets there without a gap. No I/O."""

from dataclasses import dataclass, field
from datetime import datetime

from application_connector import refs
from application_connector.api import names
from application_connector.api.reasons import CertificateSource, ConditionType, Reason
from application_connector.api.spec import Spec
from application_connector.kube.objects import Object, Ref
from application_connector.lifecycle.conditions import Condition, unreadable, waiting
from application_connector.lifecycle.facts import Facts, Live, first_unknown, known_objects
from application_connector.lifecycle.inventory import Choice, Inventory, PersistedState, Serving
from application_connector.lifecycle.tls.checks import (
    is_issued_by_the_lost_key,
    missing_provider,
    served_condition,
    source_problem,
)
from application_connector.lifecycle.tls.inputs import (
    TLSInput,
    requested_certificates,
    secrets_that_matter,
    served_refs,
    served_secret,
    tls_refs,
)
from application_connector.lifecycle.tls.issuance import Issuance, issuance_of
from application_connector.lifecycle.tls.own_ca import accepted_key, is_signed_by, key_id
from application_connector.lifecycle.tls.secrets import Leaf, key_pair
from application_connector.lifecycle.tls.source import ServerSecret, find_source, last_served
from application_connector.lifecycle.trust.client_ca import carry_over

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


def plan_tls(spec: Spec, facts: Facts, state: PersistedState, live: Live, now: datetime) -> TLSPlan:
    target = find_source(spec, facts, state)
    unknown = first_unknown(live[ref] for ref in tls_refs(spec, facts, state))
    if isinstance(target, Condition) or unknown is not None:
        why = target if isinstance(target, Condition) else unreadable(_CERTIFICATE, unknown)
        return TLSPlan(last_served(spec, state), state.choice, [why])

    known, certificates = known_objects(live), requested_certificates(target, spec, facts)
    secrets = {name: known[refs.istio_secret(name)] for name in secrets_that_matter(target, state.serving)}
    ca = known.get(refs.OWN_CA)
    requests = [obj for ref, obj in known.items() if obj and ref.kind == refs.CERTIFICATE_REQUEST]
    given = TLSInput(
        target=target,
        current=state.serving,
        secrets=secrets,
        issuance=issuance_of(certificates[-1], known[Ref.of(certificates[-1])], requests)
        if certificates
        else Issuance(),
        now=now,
        obstacle=missing_provider(target, certificates, secrets[target.secret_name] is not None),
        own_ca=ca,
        replaced_ca=ca if state.ca_key and key_id(ca) not in (None, state.ca_key) else None,
    )
    is_chosen = target.is_our_choice and not given.obstacle
    return plan_switch(
        given, certificates, Choice(source=target.source, domain=target.domain) if is_chosen else None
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
    given = TLSInput(target, serving, secrets, Issuance(), now, replaced_ca=ca if is_replaced else None)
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
    status = given.check_content(credential, served)

    client_ca_copy = first if isinstance(first, dict) else None
    conflict = first if isinstance(first, Condition) else None
    if not (problem or conflict or has_arrived):
        problem = waiting(_CERTIFICATE, Reason.ISSUING, f"Copying the certificate to {names.SERVED_SECRET}.")
    return TLSPlan(
        serving=Serving(secret_name=credential, source=source),
        # A fallback counts as chosen only once it is served, so that an issuer that returns is used again.
        choice=None if target.is_last_resort and credential != target.secret_name else choice,
        conditions=[problem or served_condition(given, credential, status), *filter(None, [conflict])],
        objects=[*certificates, *([copy] if copy else [])],
        client_ca_copy=client_ca_copy,
        leaf=status.leaf,
        is_settled=has_arrived,
        superseded=_superseded(given, certificates),
    )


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
    copy, issued = given.check(names.SERVED_SECRET), given.check(names.ISSUED_SECRET)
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
