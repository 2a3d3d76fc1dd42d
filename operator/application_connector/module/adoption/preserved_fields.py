"""Fields that people added before the takeover, when the Go manager left them no other way.

They stay until someone removes them or the spec sets them, and return if their object is recreated.
"""

from collections.abc import Iterable, Mapping

from application_connector.api import names
from application_connector.engine.fields import Path, contains, describe, extract, outermost, paths, tree
from application_connector.engine.inventory import format_ref, parse_ref
from application_connector.kube.objects import Object, Ref
from application_connector.module.inventory import PreservedFields

PreservedByObject = Mapping[str, PreservedFields]

_BLOCKS = {
    names.GATEWAY: "appGateway",
    names.VALIDATOR: "appConnValidator",
    names.RUNTIME_AGENT: "runtimeAgent",
}
_POD = "spec.template."
_SPEC_FIELDS = {
    "].env": "spec.{block}.env",
    "].resources": "spec.{block}.resources",
    f"{_POD}spec.imagePullSecrets": "spec.images.pullSecrets",
    f"{_POD}spec.nodeSelector": "spec.{block}.nodeSelector",
    f"{_POD}spec.tolerations": "spec.{block}.tolerations",
    f"{_POD}metadata.labels": "spec.{block}.podLabels",
    f"{_POD}metadata.annotations": "spec.{block}.podAnnotations",
}


def still_preserved(preserved_fields: PreservedByObject, desired: list[Object]) -> PreservedByObject:
    """Without the variables that the spec now sets. Each goes whole, since
    the server refuses a preserved `value` beside the spec's `valueFrom`.
    """
    remaining = dict(preserved_fields)
    for obj in desired:
        line = format_ref(Ref.of(obj))
        if entry := preserved_fields.get(line):
            rest = [path for path in paths(entry.fields) if not _is_in_a_variable_of(obj, path)]
            remaining[line] = entry.model_copy(update={"fields": tree(rest)})
    return remaining


def preserved_paths(preserved_fields: PreservedByObject) -> dict[Ref, set[Path]]:
    return {parse_ref(line): paths(entry.fields) for line, entry in preserved_fields.items()}


def explain_preserved(preserved_fields: PreservedByObject) -> list[str]:
    """A sentence for each field, with the field of the spec that replaces it. Never its value."""
    return [
        f"{ref} keeps {describe(path)}, which was added by hand before the takeover; "
        f"set it with {_replacement(ref, describe(path))} instead."
        for ref, members in preserved_paths(preserved_fields).items()
        for path in outermost(_without_bare_lists(members))
    ]


def _is_in_a_variable_of(obj: Object, path: Path) -> bool:
    return "f:env" in path[:-1] and contains(obj, path[: path.index("f:env") + 2])


def record_fields(live: Object, members: Iterable[Path]) -> PreservedFields:
    fields = tree(members)
    return PreservedFields(uid=live["metadata"]["uid"], fields=fields, values=extract(live, fields))


def _without_bare_lists(members: set[Path]) -> set[Path]:
    """So that the variables of a new `env` are named one by one."""
    return members - {path[:-1] for path in members if path[-1].startswith("k:")}


def _replacement(ref: Ref, field: str) -> str:
    if ref.kind.name == "Deployment" and ref.name in _BLOCKS:
        for part, spec_field in _SPEC_FIELDS.items():
            if part in field:
                return spec_field.format(block=_BLOCKS[ref.name])
    return "spec.patches"
