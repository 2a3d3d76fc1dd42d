"""What the engine has done, an entry for each object."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from application_connector.engine.plan import Change
from application_connector.kube.objects import Object, Ref


class Action(StrEnum):
    CREATED = "created"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    REPLACING = "replacing"
    """Deleted for an immutable field; a later pass creates it."""
    TERMINATING = "terminating"
    DELETED = "deleted"
    SKIPPED = "skipped"
    """Not deleted, because it is not ours."""
    CONFLICT = "conflict"
    """Not applied, because somebody else's object has its name."""
    DEFERRED = "deferred"
    FAILED = "failed"


@dataclass(frozen=True)
class ChangeSetEntry:
    ref: Ref
    action: Action
    detail: str = ""
    change: Change | None = None
    result: Object | None = None

    @property
    def is_done(self) -> bool:
        return self.action in (
            Action.CREATED,
            Action.UPDATED,
            Action.UNCHANGED,
            Action.DELETED,
            Action.SKIPPED,
        )

    @property
    def is_repair(self) -> bool:
        has_written = self.action in (Action.CREATED, Action.UPDATED, Action.REPLACING)
        return has_written and self.change is not None and self.change.is_repair


@dataclass(frozen=True)
class ChangeSet:
    entries: tuple[ChangeSetEntry, ...] = ()

    def __iter__(self) -> Iterator[ChangeSetEntry]:
        return iter(self.entries)

    def __add__(self, other: "ChangeSet") -> "ChangeSet":
        return ChangeSet(self.entries + other.entries)

    @property
    def removed(self) -> frozenset[Ref]:
        """Gone, or found not to be ours."""
        return frozenset(entry.ref for entry in self if entry.action in (Action.DELETED, Action.SKIPPED))

    @property
    def failed(self) -> list[ChangeSetEntry]:
        return [entry for entry in self if entry.action == Action.FAILED]

    @property
    def conflicts(self) -> list[Ref]:
        return [entry.ref for entry in self if entry.action == Action.CONFLICT]

    @property
    def unfinished(self) -> list[ChangeSetEntry]:
        return [entry for entry in self if not entry.is_done]
