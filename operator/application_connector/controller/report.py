"""Report: the status, the Events and when to come back, from what a pass has seen and done. No I/O."""

import heapq
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from application_connector.api import names
from application_connector.api.reasons import ConditionType, Reason
from application_connector.api.status import ClientCounts, Status, TLSStatus
from application_connector.applications.health import ApplicationHealth
from application_connector.engine.changeset import ChangeSet
from application_connector.engine.drift_backoff import Contested
from application_connector.kube.events import Event
from application_connector.kube.objects import Object, Ref, condition, dig, is_terminating
from application_connector.module import refs
from application_connector.module.compass import compass_condition, compass_stale_at
from application_connector.module.conditions import Condition, failed, unreadable, waiting
from application_connector.module.dependencies import dependency_conditions
from application_connector.module.desired import DesiredState
from application_connector.module.events import change_events, transitions
from application_connector.module.facts import Unknown
from application_connector.module.installed import (
    after_apply,
    after_uninstall,
    cannot_reconcile,
    without_apply,
)
from application_connector.module.observed import Observed
from application_connector.module.revisions.pinning import why_no_rollback
from application_connector.module.served import why_not_served
from application_connector.module.status import compose_status, stored_status, summarize
from application_connector.module.tls.domains import as_written
from application_connector.module.tls.plan import TLSPlan, check_served
from application_connector.module.trust.clients import EXPIRING
from application_connector.module.trust.plan import TrustPlan
from application_connector.module.workloads import (
    after_changes,
    components,
    deployment_of,
    workload_conditions,
)
from application_connector.runtime.loop import Result

Details = dict[str, Any]

_STUCK = waiting(
    ConditionType.CLIENT_CA,
    Reason.ROLLING_OUT,
    f"{refs.TRUST_BUNDLE} is not up to date, so clients that should be cut off may still get in.",
)


@dataclass(frozen=True)
class Attempt:
    """What each step of a pass returned. A step that did not run leaves None."""

    resource: Object
    observed: Observed | None
    trust: TrustPlan | None
    desired: DesiredState | None
    changes: ChangeSet
    error: str | None
    now: datetime
    applications: ApplicationHealth | None = None


@dataclass(frozen=True)
class Report:
    resource: Object
    status: Status
    transitions: tuple[Event, ...]
    """To be sent once the status is stored."""
    events: tuple[Event, ...] = ()
    result: Result = field(default_factory=Result)
    changes: ChangeSet = field(default_factory=ChangeSet)
    trust: TrustPlan | None = None
    applications: ApplicationHealth | None = None


def report_on(attempt: Attempt, contested: Contested, backoff_ends_in: float | None) -> Report:
    observed, desired, changes, now = attempt.observed, attempt.desired, attempt.changes, attempt.now
    conditions, waits = _own_conditions(attempt, contested), [backoff_ends_in] if backoff_ends_in else []
    details: Details | None = {} if observed else None
    if observed and not observed.may_uninstall:
        observed = replace(observed, workloads=after_changes(observed.workloads, changes))
        tls = (
            desired.tls
            if desired
            else check_served(observed.resource, observed.inventory, observed.live, observed.now)
        )
        conditions += [
            *dependency_conditions(observed.spec, observed.facts),
            *(tls.conditions if tls else ()),
        ]
        conditions += [*(desired.conditions if desired else ()), *_workload_conditions(observed)]
        details = _details(observed, desired, tls, changes)
        if trust := attempt.trust:
            is_stuck = _is_stuck(trust, attempt)
            conditions.append(_STUCK if is_stuck else trust.condition)
            details["clients"] = (
                stored_status(attempt.resource).clients if is_stuck else _client_counts(trust)
            )
        if applications := attempt.applications:
            conditions.append(applications.condition)
            details["applications"] = applications.status
            waits += [(applications.due_at - now).total_seconds()] if applications.due_at else []
        waits += [
            (at - now).total_seconds()
            for at in _deadlines(observed, attempt.trust, desired, tls)
            if at >= observed.now
        ]

    is_installed = bool(desired or (observed and observed.inventory.objects))
    conditions, resource = summarize(conditions, is_installed=is_installed), _as_last_written(attempt)
    status = compose_status(resource, conditions, details, _revision(observed, desired), now)
    has_failed_read = any(each.reason == Reason.READ_FAILED for each in conditions)
    result = Result(bool(attempt.error or changes.unfinished or has_failed_read), min(waits, default=None))
    return Report(
        resource,
        status,
        transitions(resource, conditions),
        change_events(changes),
        result,
        changes,
        attempt.trust,
        attempt.applications,
    )


def report_duplicate(resource: Object, served: Object | None, now: datetime) -> Report:
    conditions = [why_not_served(resource, served)]
    status = compose_status(resource, conditions, {}, None, now).model_copy(update={"served": "False"})
    return Report(resource, status, transitions(resource, conditions))


def _revision(observed: Observed | None, desired: DesiredState | None) -> str | None:
    """For the history, where the outcome of a rollback belongs to the revision that has failed."""
    if observed is None or desired is None:
        return None
    if (pin := observed.pin) is None:
        return desired.revision
    return pin.rolled_back.failed if pin.rolled_back else pin.revision.data.digest if pin.revision else None


def _as_last_written(attempt: Attempt) -> Object:
    """With the finalizers as we left them. If the spec has changed too, this status must be refused."""
    resource, generation = attempt.resource, ("metadata", "generation")
    written = (entry.result for entry in attempt.changes if entry.ref == Ref.of(resource) and entry.result)
    return next((each for each in written if dig(each, *generation) == dig(resource, *generation)), resource)


def _own_conditions(attempt: Attempt, contested: Contested) -> list[Condition]:
    """How the pass itself went."""
    observed, changes = attempt.observed, attempt.changes
    found: Condition | None
    if attempt.error or observed is None:
        reason = Reason.DELETION_FAILED if is_terminating(attempt.resource) else Reason.APPLY_FAILED
        found = failed(ConditionType.INSTALLED, reason, attempt.error or "")
    elif observed.may_uninstall:
        found = after_uninstall(changes)
    elif observed.spec and observed.may_apply:
        found = after_apply(changes, observed.spec, contested)
    elif failures := changes.failed:
        found = cannot_reconcile([entry.ref for entry in failures], failures[0].detail)
    else:
        found = without_apply(observed.inventory.objects, observed.live)
    blockers = observed.blockers if observed and not observed.may_uninstall else ()
    return [*blockers, *([found] if found else [])]


def _workload_conditions(observed: Observed) -> list[Condition]:
    configured, agent = observed.facts.agent_configured, deployment_of(observed.workloads, refs.RUNTIME_AGENT)
    conditions = workload_conditions(observed.workloads, configured)
    if isinstance(observed.revisions, Unknown):
        conditions.append(unreadable(ConditionType.READY, observed.revisions))
    elif observed.spec and observed.may_apply:
        note = why_no_rollback(observed.spec, observed.pin, observed.revisions)
        conditions = [
            replace(each, message=f"{each.message} {note}".strip())
            if each.reason == Reason.ROLLOUT_FAILED
            else each
            for each in conditions
        ]
    if configured is True:
        conditions.append(compass_condition(observed.live[refs.AGENT_CONNECTION], agent, observed.now))
    elif isinstance(configured, Unknown) and condition(observed.resource, ConditionType.COMPASS):
        conditions.append(unreadable(ConditionType.COMPASS, configured))
    return conditions


def _deadlines(
    observed: Observed, trust: TrustPlan | None, desired: DesiredState | None, tls: TLSPlan | None
) -> Iterator[datetime]:
    """When a pass is due that no watch would start."""
    if tls and tls.leaf:
        yield from tls.leaf.deadlines
    if tls and tls.overlap_ends:
        yield tls.overlap_ends
    if trust:
        clients = (
            each.certificate.validity for each in trust.clients if each.certificate and not each.has_ended
        )
        periods = [*clients, *filter(None, (ca.validity for ca in trust.cas))]
        moments = (at for each in periods for at in (each.not_before, each.warn_at, each.not_after))
        yield from heapq.nsmallest(1, (at for at in moments if at > observed.now))
    agent = deployment_of(observed.workloads, refs.RUNTIME_AGENT)
    if stale_at := compass_stale_at(observed.live.get(refs.AGENT_CONNECTION), agent):
        yield stale_at
    if desired and desired.refs - observed.inventory.objects:
        yield observed.now  # New objects are watched only once a pass has read them.


def _is_stuck(trust: TrustPlan, attempt: Attempt) -> bool:
    """The bundle could not be written, so the plan does not tell who gets in."""
    unfinished = {entry.ref for entry in attempt.changes.unfinished}
    is_written = any(entry.ref == refs.TRUST_BUNDLE and entry.result for entry in attempt.changes)
    has_failed = bool(attempt.error) or refs.TRUST_BUNDLE in unfinished
    return bool(trust.bundle) and has_failed and not (trust.is_in_effect or is_written)


def _client_counts(trust: TrustPlan) -> ClientCounts | None:
    states = Counter(str(each.state or dig(each.obj, "status", "state")).lower() for each in trust.clients)
    expiring = sum(each.message == EXPIRING for each in trust.clients)
    return ClientCounts.model_validate({**states, "expiring": expiring}) if states else None


def _details(
    observed: Observed, desired: DesiredState | None, tls: TLSPlan | None, changes: ChangeSet
) -> Details:
    details: Details = {"components": components(observed.workloads)}
    state = observed.inventory.state
    if desired:
        state = as_written(state, desired.state, [entry.ref.kind.name for entry in changes.unfinished])
    hosts, leaf = map(names.gateway_host, state.domains[1:]), tls.leaf if tls else None
    details["additional_hosts"] = [host for host in hosts if not leaf or leaf.covers(host)] or None
    if domain := state.domain:
        details |= {"domain_name": domain, "gateway_url": f"https://{names.gateway_host(domain)}"}
    details["ingress_address"] = _ingress_address(observed)
    if refs.CATALOG in (desired.refs | desired.retained.keys() if desired else observed.inventory.objects):
        details["catalog_url"] = names.CATALOG_URL
    if tls and (tls.serving.source or tls.leaf):
        not_after = tls.leaf.not_after if tls.leaf else None
        details["tls"] = TLSStatus(
            secret_name=tls.serving.secret_name, source=tls.serving.source, not_after=not_after
        )
    return details


def _ingress_address(observed: Observed) -> str | None:
    """It is only shown, so a failed read keeps the last one and is no failure of the module."""
    service = observed.ingress_service
    if isinstance(service, Unknown):
        return stored_status(observed.resource).ingress_address
    balancers = dig(service, "status", "loadBalancer", "ingress", default=[])
    addresses = [each.get("hostname") or each.get("ip") for each in balancers]
    return next(filter(None, [*addresses, *dig(service, "spec", "externalIPs", default=[])]), None)
