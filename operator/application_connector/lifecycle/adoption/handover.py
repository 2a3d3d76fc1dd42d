"""Hands a variable that was kept from before the takeover over to the spec's `env`."""

from application_connector.engine.fields import Path, contains, paths, tree
from application_connector.engine.inventory import format_ref
from application_connector.kube.objects import Object, Ref
from application_connector.lifecycle.adoption.preserved_fields import PreservedByObject


def still_preserved(preserved_fields: PreservedByObject, desired: list[Object]) -> PreservedByObject:
    """A variable goes whole: the server refuses a kept `value` beside the spec's `valueFrom`."""
    remaining = dict(preserved_fields)
    for obj in desired:
        line = format_ref(Ref.of(obj))
        if entry := preserved_fields.get(line):
            rest = [path for path in paths(entry.fields) if not _is_in_a_variable_of(obj, path)]
            remaining[line] = entry.model_copy(update={"fields": tree(rest)})
    return remaining


def _is_in_a_variable_of(obj: Object, path: Path) -> bool:
    return "f:env" in path[:-1] and contains(obj, path[: path.index("f:env") + 2])
