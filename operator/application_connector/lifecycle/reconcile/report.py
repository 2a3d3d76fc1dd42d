"""What a pass has learnt so far. Whatever goes wrong later, this much reaches the status."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from application_connector.api.reasons import ConditionType
from application_connector.engine.changeset import ChangeSetEntry
from application_connector.kube.objects import Object
from application_connector.lifecycle.conditions import Condition


@dataclass(frozen=True)
class Event:
    """An Event to be."""

    reason: str
    message: str
    is_warning: bool = False


@dataclass
class Report:
    resource: Object
    is_served: bool = True
    conditions: dict[ConditionType, Condition] = field(default_factory=dict)
    is_complete: bool = False
    """Conditions and details that it lacks no longer apply. Otherwise they stay as they were."""
    details: dict[str, Any] = field(default_factory=dict)
    """Fields of the status, by their names in Python."""
    revision: str | None = None
    entries: list[ChangeSetEntry] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    needs_retry: bool = False
    requeue_after: list[float] = field(default_factory=list)
    """Seconds until something changes that no watch will tell of."""

    def add(self, *conditions: Condition) -> None:
        self.conditions |= {finding.type: finding for finding in conditions}

    def note(self, entries: Iterable[ChangeSetEntry]) -> None:
        self.entries += entries

    @property
    def unfinished(self) -> list[ChangeSetEntry]:
        return [entry for entry in self.entries if not entry.is_done]
