"""What a pass has learnt so far. Whatever goes wrong later, this much reaches the status."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from application_connector.api.reasons import ConditionType
from application_connector.engine.apply import Outcome
from application_connector.kube.objects import Object
from application_connector.lifecycle.findings import Finding


@dataclass(frozen=True)
class Notice:
    """An Event to be."""

    reason: str
    message: str
    is_warning: bool = False


@dataclass
class Report:
    resource: Object
    is_served: bool = True
    findings: dict[ConditionType, Finding] = field(default_factory=dict)
    is_complete: bool = False
    """Conditions and details that it lacks no longer apply. Otherwise they stay as they were."""
    details: dict[str, Any] = field(default_factory=dict)
    """Fields of the status, by their names in Python."""
    revision: str | None = None
    outcomes: list[Outcome] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    needs_retry: bool = False
    recheck_in: list[float] = field(default_factory=list)
    """Seconds until something changes that no watch will tell of."""

    def add(self, *findings: Finding) -> None:
        self.findings |= {finding.type: finding for finding in findings}

    def note(self, outcomes: Iterable[Outcome]) -> None:
        self.outcomes += outcomes

    @property
    def unfinished(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if not outcome.is_done]
