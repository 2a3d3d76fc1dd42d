"""The revisions and a rollback, for people and for programs."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import zip_longest
from typing import Any

from rich.console import Group, RenderableType
from rich.text import Text

from application_connector.commands.history.changes import Comparer, FieldChange
from application_connector.commands.history.plan import RollbackPlan
from application_connector.kube.objects import Object
from application_connector.module.revisions.revision import StoredRevision
from application_connector.screen import table


def history_json(revisions: Sequence[StoredRevision]) -> Object:
    """The applied one first. `changes` is null for the oldest."""
    comparer = Comparer(each.data.spec for each in revisions)
    entries = [
        {
            "revision": each.number,
            "digest": each.data.digest,
            "release": each.data.version,
            "readyAt": each.ready_at,
            "applied": each is revisions[0],
            "specKnown": each.data.spec is not None,
            "changes": before and [asdict(change) for change in comparer.revisions(before.data, each.data)],
        }
        for each, before in zip_longest(revisions, revisions[1:])
    ]
    return {"revisions": entries}


def history_screen(history: Object) -> RenderableType:
    entries = history["revisions"]
    if not entries:
        return Text("No revision is stored. The operator stores one when it applies the spec.")
    rows = []
    for entry, before in zip_longest(entries, entries[1:]):
        number = f"{entry['revision']}{' (applied)' if entry['applied'] else ''}"
        changes = Group(*_what_changed(entry, before))
        rows.append((number, entry["digest"], entry["release"], entry["readyAt"] or "never", changes))
    return table(("REVISION", "DIGEST", "RELEASE", "READY AT", "CHANGES"), rows, wrap=["CHANGES"])


def rollback_lines(plan: RollbackPlan, *, dry_run: bool) -> Iterator[str]:
    revision = f"revision {plan.target.number} ({plan.target.data.digest})"
    if plan.spec is None:
        yield f"Nothing to write: the spec has all that a rollback takes from {revision}."
    else:
        yield f"{'Would write' if dry_run else 'Wrote'} the spec of {revision}:"
        yield from (f"  {_line(each)}" for each in plan.changes)
    if plan.kept:
        yield f"Kept as it is now, since a rollback never changes it: {', '.join(plan.kept)}."
    yield from plan.notes


def _what_changed(entry: Object, before: Object | None) -> list[str]:
    lines = [_line(FieldChange(**change)) for change in entry["changes"] or []]
    if not entry["specKnown"]:
        return [*lines, "Its spec is unknown."]
    if before is None:
        return ["The oldest that is stored."]
    if not before["specKnown"]:
        return [*lines, "The spec before it is unknown."]
    return lines or ["No setting or image has changed."]


def _line(change: FieldChange) -> str:
    # They look the same if both are hidden.
    values = (
        "changed" if change.before == change.after else f"{_text(change.before)} -> {_text(change.after)}"
    )
    return f"{change.field}: {values}"


def _text(value: Any) -> str:
    return "unset" if value is None else value if value and isinstance(value, str) else json.dumps(value)
