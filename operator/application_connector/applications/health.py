"""Turns Applications' problems into the condition, status.applications and Events. No I/O."""

import heapq
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from application_connector.api.problems import Problem, ProblemReason, Severity
from application_connector.api.reasons import ConditionType, Reason
from application_connector.api.status import ApplicationProblem, ApplicationsStatus
from application_connector.errors import sentence
from application_connector.kube.events import Event
from application_connector.kube.objects import Object
from application_connector.module.conditions import Condition, fine
from application_connector.module.status import stored_status

LISTED_EACH, _LISTED_IN_ALL = 3, 30
LONGEST_MESSAGE = 1000

Problems = Mapping[str, Sequence[Problem]]
"""Errors and then warnings, for each Application that has any."""


@dataclass(frozen=True)
class ApplicationHealth:
    condition: Condition
    """Its state is always Ready: a tenant's typo must not block an upgrade of the module."""
    status: ApplicationsStatus | None
    counts: Mapping[ProblemReason, int] | None = None
    """How many Applications have a problem with each reason. None until they have been checked."""


def health_of(total: int, problems: Problems) -> ApplicationHealth:
    failing = {name for name, found in problems.items() if found[0].severity == Severity.ERROR}
    first = heapq.nsmallest(_LISTED_IN_ALL, problems, key=lambda name: (name not in failing, name))
    # Each Application's first problem goes before any second, so that a few cannot crowd the others out.
    places = [(name, place) for place in range(LISTED_EACH) for name in first if place < len(problems[name])]
    listed = sorted(places[:_LISTED_IN_ALL], key=lambda each: first.index(each[0]))
    status = ApplicationsStatus(
        total=total,
        failing=len(failing),
        problems=[_listed(name, problems[name][place]) for name, place in listed],
        omitted=sum(map(len, problems.values())) - len(listed) or None,
    )
    counts = Counter(reason for found in problems.values() for reason in {each.reason for each in found})
    return ApplicationHealth(_condition(status, len(problems)), status, counts)


def as_stored(resource: Object) -> ApplicationHealth | None:
    """What an earlier process has found, which stands until this one has checked."""
    status = stored_status(resource)
    for each in status.conditions or []:
        if each.type == ConditionType.APPLICATIONS and each.reason in list(Reason):
            is_true = None if each.status == "Unknown" else each.status == "True"
            condition = Condition(ConditionType.APPLICATIONS, is_true, Reason(each.reason), each.message)
            return ApplicationHealth(condition, status.applications)
    return None


def unchecked(cause: object) -> Condition:
    message = (
        f"The Applications are not checked, and status.applications may be out of date: {sentence(cause)}"
    )
    return Condition(ConditionType.APPLICATIONS, None, Reason.READ_FAILED, message)


def problem_event(name: str, announced: Sequence[str], problems: Sequence[Problem]) -> Event:
    """`announced` has the messages of the problems that it had at its last Event."""
    if not problems:
        return Event("ProblemsResolved", f"The Application {name} has no problem any more.")
    known = set(announced)
    lead = next((each for each in problems if each.message[:LONGEST_MESSAGE] not in known), problems[0])
    rest = f" It has {len(problems)} problems in all." if len(problems) > 1 else ""
    return Event(lead.reason, f"Application {name}, {lead.field}: {lead.message}{rest}", is_warning=True)


def _listed(name: str, problem: Problem) -> ApplicationProblem:
    return ApplicationProblem(
        application=name,
        reason=problem.reason,
        severity=problem.severity,
        field=problem.field,
        message=problem.message[:LONGEST_MESSAGE],
    )


def _condition(status: ApplicationsStatus, affected: int) -> Condition:
    if not status.problems:
        # No number, and no claim that calls succeed: the operator calls no external system.
        message = "No Application has a problem in its spec or its Secrets."
        return fine(ConditionType.APPLICATIONS, message if status.total else "There are no Applications.")
    first = status.problems[0]
    others = f" {affected} Applications have problems; see status.applications." if affected > 1 else ""
    message = f"Application {first.application}: {first.message}{others}"
    return Condition(ConditionType.APPLICATIONS, False, Reason.APPLICATION_PROBLEMS, message)
