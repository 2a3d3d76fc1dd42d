"""What a check has to say about its link."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from enum import StrEnum

from application_connector.api.reasons import Reason, State
from application_connector.errors import sentence
from application_connector.lifecycle.findings import Finding


class Level(StrEnum):
    """Worst first."""

    PROBLEM = "problem"
    UNKNOWN = "unknown"
    NOTE = "note"
    OK = "ok"


@dataclass(frozen=True)
class Remark:
    level: Level
    message: str


Remarks = AsyncIterator[Remark]


def problem(cause: str, remedy: str) -> Remark:
    return Remark(Level.PROBLEM, sentence(f"{cause}; {remedy}"))


def note(message: str) -> Remark:
    return Remark(Level.NOTE, sentence(message))


def ok(message: str) -> Remark:
    return Remark(Level.OK, sentence(message))


def needs(what: str) -> Remark:
    """For a link that hangs on an earlier one, which has the finding."""
    return Remark(Level.UNKNOWN, f"Cannot be judged without {what}.")


def from_finding(finding: Finding) -> Remark:
    """The operator's own judgement, in its words."""
    if finding.holds is None or finding.reason == Reason.READ_FAILED:
        return Remark(Level.UNKNOWN, finding.message)
    if finding.state != State.READY:
        return Remark(Level.PROBLEM, finding.message)
    return Remark(Level.OK if finding.holds else Level.NOTE, finding.message)
