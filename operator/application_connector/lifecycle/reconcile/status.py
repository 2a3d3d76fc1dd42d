"""Folds a Report into the status. No I/O."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from pydantic import ValidationError

from application_connector import __version__
from application_connector.api import names
from application_connector.api.reasons import ConditionType, Reason, State
from application_connector.api.spec import InvalidSpecError, parse_spec
from application_connector.api.status import Revision, Status, StatusCondition
from application_connector.kube.objects import Object, dig
from application_connector.lifecycle.conditions import Condition
from application_connector.lifecycle.reconcile.report import Report

HISTORY_LENGTH = 5
_LONGEST_MESSAGE = 2000
_WORST_FIRST = (State.DELETING, State.ERROR, State.PROCESSING, State.WARNING, State.READY)
_DETAILS = ("domain_name", "gateway_url", "catalog_url", "tls", "components")
_OVERRIDING = (Reason.INVALID_SPEC, Reason.DUPLICATE, Reason.SUSPENDED, Reason.DELETION_BLOCKED)
# The Go manager could apply nothing in these cases, and said so.
_NOT_APPLIED = (Reason.ISTIO_MISSING, Reason.DOMAIN_MISSING, Reason.DOMAIN_INVALID, Reason.INVALID_SPEC)


def stored_status(resource: Object) -> Status:
    with suppress(ValidationError):
        return Status.model_validate(resource.get("status"))
    return Status(state="", served="")


def compose_status(report: Report, now: datetime) -> Status:
    before, generation = stored_status(report.resource), report.resource["metadata"]["generation"]
    now = now.replace(microsecond=0)
    earlier = {condition.type: condition for condition in before.conditions or []}

    verdict, ready = _verdict(report), _readiness(report)
    judged = report.conditions | {ConditionType.READY: ready}
    if report.is_served and (
        installed := _installed(report, verdict, was_judged=ConditionType.INSTALLED in earlier)
    ):
        judged[ConditionType.INSTALLED] = installed
    conditions = {} if report.is_complete else dict(earlier)
    if ConditionType.RUNTIME_AGENT in judged:
        conditions.pop(ConditionType.COMPASS, None)  # The two are judged together.
    conditions |= {
        type_: _condition(each, earlier.get(type_), generation, now) for type_, each in judged.items()
    }

    details = {} if report.is_complete else {name: getattr(before, name) for name in _DETAILS}
    return Status(
        state=verdict.state,
        served=str(report.is_served),
        description=verdict.message[:_LONGEST_MESSAGE],
        observed_generation=generation,
        version=__version__,
        history=_history(before.history or [], report.revision, generation, verdict, now) or None,
        last_handled_reconcile_now=dig(
            report.resource, "metadata", "annotations", names.RECONCILE_ANNOTATION
        ),
        conditions=[conditions[type_] for type_ in ConditionType if type_ in conditions],
        **details | report.details,
    )


def _worst(conditions: list[Condition]) -> Condition:
    """Of the gravest, the first; a reason to stand still before all."""
    order = list(ConditionType)
    worst = min(
        conditions,
        key=lambda each: (
            each.reason not in _OVERRIDING,
            _WORST_FIRST.index(each.state),
            order.index(each.type),
        ),
        default=None,
    )
    if worst is None or worst.state == State.READY:
        return Condition(ConditionType.READY, True, Reason.READY, "The module is rolled out and serving.")
    return worst


def _verdict(report: Report) -> Condition:
    return _worst(list(report.conditions.values()))


def _readiness(report: Report) -> Condition:
    # A warning on a condition that holds, such as a certificate near its end, leaves the module Ready.
    worst = _worst([each for each in report.conditions.values() if not each.status])
    return replace(worst, type=ConditionType.READY, status=bool(worst.status))


def _installed(report: Report, verdict: Condition, was_judged: bool) -> Condition | None:
    """The whole module in the Go manager's words, since scripts wait on them. None leaves it as it was."""
    if ConditionType.INSTALLED in report.conditions:
        return report.conditions[ConditionType.INSTALLED]
    if verdict.reason == Reason.SUSPENDED:
        return (
            None
            if was_judged
            else Condition(ConditionType.INSTALLED, None, Reason.INITIALIZED, verdict.message)
        )
    if verdict.reason == Reason.DELETION_BLOCKED:
        if not report.is_complete:
            return _why_not_healed(report.resource)
        verdict = _worst([each for each in report.conditions.values() if each is not verdict])
    cause = replace(verdict, type=ConditionType.INSTALLED)
    if verdict.state == State.ERROR:
        reason = Reason.APPLY_FAILED if verdict.reason in _NOT_APPLIED else Reason.VERIFICATION_FAILED
        return replace(cause, status=False, reason=reason)
    if verdict.state == State.PROCESSING:
        return replace(cause, status=None, reason=Reason.VERIFICATION)
    return Condition(
        ConditionType.INSTALLED, True, Reason.VERIFIED, "Every object is applied and rolled out."
    )


def _why_not_healed(resource: Object) -> Condition:
    """For a blocked deletion, whose reason takes the place of these two in the condition Ready."""
    try:
        parse_spec(resource.get("spec"))
    except InvalidSpecError as error:
        return Condition(ConditionType.INSTALLED, False, Reason.APPLY_FAILED, str(error), State.ERROR)
    message = "Deletion is blocked, and nothing is applied or healed while spec.suspend is true."
    return Condition(ConditionType.INSTALLED, None, Reason.DELETION, message, State.WARNING)


def _condition(
    finding: Condition, earlier: StatusCondition | None, generation: int, now: datetime
) -> StatusCondition:
    status = "Unknown" if finding.status is None else str(finding.status)
    return StatusCondition.model_validate(
        {
            "type": finding.type,
            "status": status,
            "reason": finding.reason,
            "message": finding.message[:_LONGEST_MESSAGE],
            "lastTransitionTime": earlier.last_transition_time
            if earlier and earlier.status == status
            else now,
            "observedGeneration": generation,
        }
    )


def _history(
    history: list[Revision], revision: str | None, generation: int, verdict: Condition, now: datetime
) -> list[Revision]:
    if revision is None:
        return history
    is_current = bool(history) and history[0].revision == revision
    newest = Revision(
        revision=revision,
        generation=generation,
        version=__version__,
        applied_at=history[0].applied_at if is_current else now,
        outcome=verdict.state,
        reason=verdict.reason,
    )
    return [newest, *(each for each in history if each.revision != revision)][:HISTORY_LENGTH]
