"""What differs between two specs or two revisions, without any credential. No I/O."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from application_connector.api import names
from application_connector.commands.shared.redaction import HIDDEN, Redactor
from application_connector.kube import kinds
from application_connector.kube.objects import Object, dig, omit
from application_connector.module import refs
from application_connector.module.revisions.revision import RevisionData


@dataclass(frozen=True)
class FieldChange:
    field: str
    before: Any
    """None if it was unset."""
    after: Any


class Comparer:
    def __init__(self, specs: Iterable[Object | None]) -> None:
        """What is confidential in one of these specs is hidden in all."""
        self._redactor = Redactor(_as_resource(spec) for spec in specs if spec)

    def specs(self, before: Object, after: Object) -> list[FieldChange]:
        old, new, unset = self._fields(before), self._fields(after), (None, None)
        pairs = ((path, old.get(path, unset), new.get(path, unset)) for path in sorted(old | new))
        return [FieldChange(path, was[1], now[1]) for path, was, now in pairs if was[0] != now[0]]

    def revisions(self, before: RevisionData, after: RevisionData) -> list[FieldChange]:
        changes = []
        if before.spec is not None and after.spec is not None:
            changes += self.specs(_settings(before.spec), _settings(after.spec))
        if before.version != after.version:
            changes.append(FieldChange("release", before.version, after.version))
        return changes + default_image_changes(before, after)

    def _fields(self, spec: Object) -> dict[str, tuple[Any, Any]]:
        """By path: the value, and what may be shown of it."""
        rest = omit(spec, "patches")
        operations: dict[str, list[Object]] = defaultdict(list)
        for patch in spec.get("patches", []):
            target = f"{dig(patch, 'target', 'kind')} {dig(patch, 'target', 'name')}"
            operations[f"spec.patches[{target}]"] += patch.get("operations", [])
        fields = dict(_leaves("spec", rest, self._redactor.clean(_as_resource(rest))["spec"]))
        return fields | {path: (each, HIDDEN) for path, each in operations.items()}


def default_image_changes(before: RevisionData, after: RevisionData) -> list[FieldChange]:
    if dig(before.spec, "images", "registry") != dig(after.spec, "images", "registry"):
        return []
    old, new = _default_images(before), _default_images(after)
    changed = sorted(name for name in old.keys() & new.keys() if old[name] != new[name])
    return [FieldChange(f"image of {name}", old[name], new[name]) for name in changed]


def _default_images(data: RevisionData) -> dict[str, str]:
    """Those that the spec does not name."""
    written = json.dumps(data.spec)
    return {
        ref.name: container["image"]
        for ref, obj in data.objects.items()
        if ref.kind == kinds.DEPLOYMENT
        for container in obj["spec"]["template"]["spec"]["containers"]
        if container["name"] == ref.name and json.dumps(container["image"]) not in written
    }


def _settings(spec: Object) -> Object:
    """An edit of the other fields makes no revision, so a revision does not tell when they changed."""
    tls = omit(spec.get("tls", {}), "secretName", "issuerRef")
    return omit(spec, "suspend", "rollout", "deletionPolicy", "clientTrust") | {"tls": tls}


def _leaves(path: str, value: Any, shown: Any) -> Iterator[tuple[str, tuple[Any, Any]]]:
    if isinstance(value, dict) and isinstance(shown, dict):
        for key, each in value.items():
            yield from _leaves(f"{path}.{key}", each, shown.get(key, HIDDEN))
    elif isinstance(value, list) and path.endswith(".env"):
        for variable, cleaned in zip(value, shown, strict=True):
            yield (
                f"{path}[{variable['name']}]",
                (variable, cleaned.get("valueFrom", cleaned.get("value", ""))),
            )
    elif value != []:
        yield path, (value, shown)


def _as_resource(spec: Object) -> Object:
    return refs.CONNECTOR.named(names.MODULE, names.NAMESPACE).new(spec=spec)
