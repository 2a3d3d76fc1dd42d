"""The result of a check, for `diagnose`, `validate`, `app show` and `client test`."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from application_connector.api.problems import Severity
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
class Finding:
    level: Level
    message: str
    reason: str = ""
    severity: Severity | None = None
    """With `reason`, set if a rule that has a public name found it."""

    @classmethod
    def of_rule(cls, reason: str, severity: Severity, message: str) -> Self:
        return cls(Level.NOTE if severity == Severity.NOTE else Level.PROBLEM, message, reason, severity)


Findings = AsyncIterator[Finding]


def problem(cause: str, remedy: str = "") -> Finding:
    """Without a remedy, `cause` is a finished message that has its own."""
    return Finding(Level.PROBLEM, sentence(f"{cause}; {remedy}") if remedy else cause)


def note(message: str) -> Finding:
    return Finding(Level.NOTE, sentence(message))


def ok(message: str) -> Finding:
    return Finding(Level.OK, sentence(message))


def needs(what: str) -> Finding:
    """For a check that cannot run because an earlier one, which reports the problem, has failed."""
    return Finding(Level.UNKNOWN, f"Cannot be judged without {what}.")


def from_condition(condition: Condition) -> Finding:
    """Keeps the condition's message."""
    if condition.status is None or condition.reason == Reason.READ_FAILED:
        return Finding(Level.UNKNOWN, condition.message)
    if condition.state != State.READY:
        return Finding(Level.PROBLEM, condition.message)
    return Finding(Level.OK if condition.status else Level.NOTE, condition.message)
