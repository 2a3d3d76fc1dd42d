"""A Difference for people and for programs. No value of a Secret is shown."""

import difflib
import json
from collections.abc import Iterator

from rich.styled import Styled

from application_connector.commands.diff.difference import Difference
from application_connector.engine.preview import Preview
from application_connector.kube import kinds
from application_connector.kube.documents import dump_documents
from application_connector.kube.objects import Object, dig

_STYLES = {"---": "bold", "+++": "bold", "@@": "cyan", "-": "red", "+": "green"}


def as_text(difference: Difference) -> Iterator[Styled]:
    for change in difference.changes:
        for line in unified(change):
            yield Styled(line, next((style for mark, style in _STYLES.items() if line.startswith(mark)), ""))
        if change.refusal:
            yield Styled(f"The API server would refuse {change.ref}: {change.refusal}", "bold red")
        yield Styled("", "")
    for note in difference.notes:
        yield Styled(f"Note: {note}", "yellow")
    yield from _summary(difference)
    if difference.has_problems:
        yield Styled("The module would be in Error.", "bold red")


def _summary(difference: Difference) -> Iterator[Styled]:
    actions = [action(change) for change in difference.changes if not change.refusal]
    if not actions:
        yield Styled("Nothing would change.", "bold")
        return
    yield Styled(", ".join(f"{actions.count(each)} to {each}" for each in sorted(set(actions))) + ".", "bold")
    restarts = difference.restarts
    yield Styled(
        f"Would restart: {', '.join(restarts)}." if restarts else "No workload would restart.", "bold"
    )


def as_json(difference: Difference) -> Object:
    changes = [
        {
            "action": action(change),
            "apiVersion": change.ref.kind.api_version,
            "kind": change.ref.kind.name,
            "namespace": change.ref.namespace,
            "name": change.ref.name,
            "before": _shown(change.before),
            "after": _shown(change.after, beside=change.before),
            "refusal": change.refusal or None,
        }
        for change in difference.changes
    ]
    return {
        "changes": changes,
        "restarts": difference.restarts,
        "notes": difference.notes,
        "hasProblems": difference.has_problems,
    }


def action(change: Preview) -> str:
    if change.refusal:
        return "refused"
    if change.is_recreated:
        return "recreate"
    return "create" if change.before is None else "delete" if change.after is None else "update"


def unified(change: Preview) -> Iterator[str]:
    before, after = _lines(_shown(change.before)), _lines(_shown(change.after, beside=change.before))
    return difflib.unified_diff(
        before, after, f"{change.ref} (live)", f"{change.ref} ({action(change)})", lineterm=""
    )


def _lines(obj: Object | None) -> list[str]:
    # In one order of keys, whether it comes from the server or from a chart.
    return dump_documents([json.loads(json.dumps(obj, sort_keys=True))]).splitlines() if obj else []


def _shown(obj: Object | None, beside: Object | None = None) -> Object | None:
    if obj is None or obj["kind"] != kinds.SECRET.name:
        return obj
    hidden = {
        key: "(hidden)" if dig(beside, "data", key, default=value) == value else "(hidden, changed)"
        for key, value in obj.get("data", {}).items()
    }
    # kubectl's last-applied-configuration would hold the values too.
    metadata = obj["metadata"] | {
        "annotations": dict.fromkeys(obj["metadata"].get("annotations", {}), "(hidden)")
    }
    return obj | {"metadata": {key: value for key, value in metadata.items() if value}, "data": hidden}
