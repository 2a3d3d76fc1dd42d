"""The results of a check."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from enum import StrEnum

from application_connector.api.reasons import Reason, State
from application_connector.errors import sentence
from application_connector.module.conditions import Condition


class Level(StrEnum):
    """Worst first."""

    PROBLEM = "problem"
    UNKNOWN = "unknown"
    NOTE = "note"
    OK = "ok"


@dataclass(frozen=True)
class CheckResult:
    level: Level
    message: str


CheckResults = AsyncIterator[CheckResult]


def problem(cause: str, remedy: str = "") -> CheckResult:
    """Without a remedy, `cause` is a finished message that has its own."""
    return CheckResult(Level.PROBLEM, sentence(f"{cause}; {remedy}") if remedy else cause)


def note(message: str) -> CheckResult:
    return CheckResult(Level.NOTE, sentence(message))


def ok(message: str) -> CheckResult:
    return CheckResult(Level.OK, sentence(message))


def needs(what: str) -> CheckResult:
    """For a check that cannot run because an earlier one, which reports the problem, has failed."""
    return CheckResult(Level.UNKNOWN, f"Cannot be judged without {what}.")


def from_condition(condition: Condition) -> CheckResult:
    """The operator's own judgement, in its words."""
    if condition.status is None or condition.reason == Reason.READ_FAILED:
        return CheckResult(Level.UNKNOWN, condition.message)
    if condition.state != State.READY:
        return CheckResult(Level.PROBLEM, condition.message)
    return CheckResult(Level.OK if condition.status else Level.NOTE, condition.message)
