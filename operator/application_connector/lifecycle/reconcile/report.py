"""Report: the status, the Events and when to come back, from what a pass has seen and done. No I/O."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from application_connector import refs
from application_connector.api import names
from application_connector.api.reasons import ConditionType, Reason
from application_connector.api.status import Status, TLSStatus
from application_connector.engine.changeset import ChangeSet
from application_connector.engine.drift_backoff import Contested
from application_connector.kube.objects import Object, Ref, condition, is_terminating
from application_connector.lifecycle.compass import compass_condition, compass_stale_at
from application_connector.lifecycle.conditions import Condition, failed
from application_connector.lifecycle.dependencies import find_domain, istio_condition
from application_connector.lifecycle.election import why_not_served
from application_connector.lifecycle.facts import Unknown
from application_connector.lifecycle.reconcile.decide import DesiredState
from application_connector.lifecycle.reconcile.events import Event, change_events, transitions
from application_connector.lifecycle.reconcile.installed import after_apply, after_uninstall, without_apply
from application_connector.lifecycle.reconcile.observe import Observed
from application_connector.lifecycle.reconcile.status import compose_status, summarize
from application_connector.lifecycle.tls.plan import TLSPlan, check_served
from application_connector.lifecycle.workloads import (
    after_changes,
    components,
    deployment_of,
    workload_conditions,
)
from application_connector.runtime.loop import Result

Details = dict[str, Any]


@dataclass(frozen=True)
class Attempt:
    """What each step of a pass returned. A step that did not run leaves None."""

    resource: Object
    observed: Observed | None
    desired: DesiredState | None
    changes: ChangeSet
    error: str | None = None


@dataclass(frozen=True)
class Report:
    resource: Object
    status: Status
    transitions: tuple[Event, ...]
    """To be sent once the status is stored."""
    events: tuple[Event, ...] = ()
    result: Result = field(default_factory=Result)


def report_on(attempt: Attempt, contested: Contested, backoff_ends_in: float | None, now: datetime) -> Report:
    observed, desired, changes = attempt.observed, attempt.desired, attempt.changes
    resource = _as_last_written(attempt.resource, changes)
    conditions = _own_conditions(attempt, contested)
    details: Details | None = {} if observed else None
    due = [backoff_ends_in] if backoff_ends_in else []

    if observed and not observed.may_uninstall:
        tls = desired.tls if desired else check_served(observed.inventory, observed.live, now)
        workloads = after_changes(observed.workloads, changes)
        conditions += desired.conditions if desired else _undecided_conditions(observed, tls)
        conditions += workload_conditions(workloads, observed.facts.agent_configured)
        agent, connection = deployment_of(workloads, refs.RUNTIME_AGENT), _connection(observed)
        if observed.facts.agent_configured is True or connection is not None:
            conditions.append(compass_condition(connection, agent, now))
        details = _details(observed, desired, tls) | {"components": components(workloads)}
        moments = [
            *(tls.leaf.turning_points if tls and tls.leaf else ()),
            compass_stale_at(connection, agent),
        ]
        due += [(at - now).total_seconds() for at in moments if at and at > now]
        if desired and desired.refs - observed.inventory.objects:
            due.append(0)  # New objects are watched only once a pass has read them.

    conditions = summarize(
        conditions, is_installed=bool(desired or (observed and observed.inventory.objects))
    )
    status = compose_status(resource, conditions, details, desired.revision if desired else None, now)
    has_failed_read = any(each.reason == Reason.READ_FAILED for each in conditions)
    result = Result(bool(attempt.error or changes.unfinished or has_failed_read), min(due, default=None))
    return Report(resource, status, transitions(resource, conditions), change_events(changes), result)


def report_duplicate(resource: Object, served: Object | None, now: datetime) -> Report:
    conditions = [why_not_served(resource, served)]
    status = compose_status(resource, conditions, {}, None, now).model_copy(update={"served": "False"})
    return Report(resource, status, transitions(resource, conditions))


def _as_last_written(resource: Object, changes: ChangeSet) -> Object:
    """With our change of its finalizers. If its spec has changed too, the write of this status must fail."""
    written = next((entry.result for entry in changes if entry.ref == Ref.of(resource)), None)
    return (
        written
        if written and written["metadata"]["generation"] == resource["metadata"]["generation"]
        else resource
    )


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
    else:
        found = without_apply(observed.inventory.objects, observed.live)
    blockers = observed.blockers if observed and not observed.may_uninstall else ()
    return [*blockers, *([found] if found else [])]


def _undecided_conditions(observed: Observed, tls: TLSPlan | None) -> list[Condition]:
    """What `decide` says in other passes."""
    no_spec = Condition(
        ConditionType.DOMAIN, None, Reason.INVALID_SPEC, "Cannot be judged without a valid spec."
    )
    domain = find_domain(observed.spec, observed.facts)[1] if observed.spec else no_spec
    return [istio_condition(observed.facts), domain, *(tls.conditions if tls else ())]


def _connection(observed: Observed) -> Object | Unknown | None:
    """A failed read of the agent's Secret makes the condition unknown, if there is such a condition."""
    configured = observed.facts.agent_configured
    if isinstance(configured, Unknown) and condition(observed.resource, ConditionType.COMPASS):
        return configured
    return observed.live.get(refs.AGENT_CONNECTION)


def _details(observed: Observed, desired: DesiredState | None, tls: TLSPlan | None) -> Details:
    details: Details = {}
    if domain := (desired.state if desired else observed.inventory.state).domain:
        details |= {"domain_name": domain, "gateway_url": f"https://{names.gateway_host(domain)}"}
    if refs.CATALOG in (desired.refs | desired.retained.keys() if desired else observed.inventory.objects):
        details["catalog_url"] = names.CATALOG_URL
    if tls and (tls.serving.source or tls.leaf):
        not_after = tls.leaf.not_after if tls.leaf else None
        details["tls"] = TLSStatus(
            secret_name=tls.serving.secret_name, source=tls.serving.source, not_after=not_after
        )
    return details
