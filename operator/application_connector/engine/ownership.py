"""Whose a live object is, and who set which of its fields: we, a person, or another controller."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from application_connector.engine.fields import Path, contains, extract, paths, tree
from application_connector.kube import kinds
from application_connector.kube.objects import Object, Ref, dig, omit

# An apply to an object without `managedFields` first gives all of its fields to this manager.
_UNTRACKED = "before-first-apply"
# The field managers of tools that people drive. A dashboard's is its browser's or its proxy's name.
_HAND_TOOLS = ("kubectl", "k9s", "Mozilla", "node-fetch", _UNTRACKED)

REPLICAS: Path = ("f:spec", "f:replicas")
_SELECTOR: Path = ("f:spec", "f:selector")
_POD_ANNOTATIONS: Path = ("f:spec", "f:template", "f:metadata", "f:annotations")
_LEFT_ALONE = {_POD_ANNOTATIONS, (*_POD_ANNOTATIONS, "f:kubectl.kubernetes.io/restartedAt")}
_LEFT_ALONE_WITH_CONTENT = [
    ("f:metadata", "f:finalizers"),
    ("f:metadata", "f:ownerReferences"),
    ("f:status",),
]


@dataclass(frozen=True)
class Owner:
    field_manager: str
    labels: Mapping[str, str] | None = None
    leftovers: Collection[Ref] = ()
    """Objects of a predecessor that may have neither the labels nor the field manager."""

    def owns(self, live: Object) -> bool:
        """One sign is enough: a restore tool drops `managedFields`, and a person may remove a label."""
        labels = dig(live, "metadata", "labels", default={})
        return (
            bool(self.labels and self.labels.items() <= labels.items())
            or _apply_entry(live, self.field_manager) is not None
            or Ref.of(live) in self.leftovers
        )


def is_person(manager: str) -> bool:
    return manager.startswith(_HAND_TOOLS)


def applied_view(live: Object, manager: str) -> Object:
    """What a manager's applies hold of an object. While it is `content(desired)`, an apply is a no-op."""
    entry = _apply_entry(live, manager)
    view: Object = extract(live, entry["fieldsV1"]) if entry and entry.get("fieldsV1") else {}
    return view


def content(obj: Object) -> Object:
    """An object less the fields that say which one it is, which nobody owns."""
    metadata = omit(obj["metadata"], "name", "namespace")
    return omit(obj, "apiVersion", "kind", "metadata") | ({"metadata": metadata} if metadata else {})


def added_by_hand(live: Object, desired: Object, spared: Collection[Path] = ()) -> frozenset[Path]:
    """The fields that people have set and we do not want. An apply alone would leave them in place."""
    spared = _with_parents(spared)
    return frozenset(
        path
        for entry in _entries(live)
        if is_person(entry["manager"])
        for path in paths(entry.get("fieldsV1", {}))
        if not (path in spared or _is_left_alone(path) or contains(desired, path))
        # Controllers and restore tools keep their own labels and annotations there.
        and not (entry["manager"] == _UNTRACKED and path[0] == "f:metadata")
    )


def left_by_restore(
    live: Object, desired: Object, manager: str, spared: Collection[Path] = ()
) -> frozenset[Path]:
    """The fields that we no longer want, and that an apply would leave because a restore tool owns them."""
    ours = _apply_entry(live, manager)
    restored: set[Path] = set()
    others = set(spared)
    for entry in _entries(live):
        if _has_recreated(entry, desired):
            restored |= paths(entry["fieldsV1"])
        elif entry is not ours and not is_person(entry["manager"]):
            others |= paths(entry.get("fieldsV1", {}))
    applied = _with_parents(paths((ours or {}).get("fieldsV1", {})))

    def was_ours(path: Path) -> bool:
        if path[0] != "f:spec" or "f:metadata" in path:
            return path in applied and path[-1] not in ("f:labels", "f:annotations")
        # Until our first apply nothing records what was ours, so the whole spec counts. After it, what we
        # drop takes along the defaults that the server has put inside.
        return ours is None or any(
            part in applied and not contains(desired, part) for part in _with_parents([path])
        )

    unwanted = (path for path in restored - _with_parents(others) if not contains(desired, path))
    return frozenset(filter(was_ours, unwanted))


def removable(live: Object, unwanted: Collection[Path]) -> set[Path]:
    """Less the lists and maps that also hold somebody's other fields, and so stay."""
    owned = {path for entry in _entries(live) for path in paths(entry.get("fieldsV1", {}))}
    return set(unwanted) - _with_parents(owned.difference(unwanted))


def editors(live: Object, desired: Object, manager: str, also: Collection[Path] = ()) -> tuple[str, ...]:
    """The managers that have taken a field of ours, or hold one of `also`."""
    ours = paths((_apply_entry(live, manager) or {}).get("fieldsV1", {}))

    def was_taken(path: Path) -> bool:
        # A map that holds only somebody's own key is no field of ours, though we have keys in it too.
        return contains(desired, path) and not any(own[: len(path)] == path for own in ours)

    found = {
        entry["manager"]
        for entry in _entries(live)
        if entry["manager"] != manager
        and any(path in also or was_taken(path) for path in paths(entry.get("fieldsV1", {})))
    }
    return tuple(sorted(found))


def claim(
    live: Object, fields: Collection[Path], manager: str, restored: Collection[Path] = ()
) -> list[Object]:
    """`managedFields` with people's `fields` and the `restored` made ours, for our next apply to remove."""
    ours = _apply_entry(live, manager)
    entries = []
    for entry in live["metadata"].get("managedFields", []):
        taken = {*restored, *fields} if is_person(entry["manager"]) else restored
        if entry is not ours and (rest := paths(entry.get("fieldsV1", {})).difference(taken)):
            entries.append(entry | {"fieldsV1": tree(rest)})
    ours = ours or {"manager": manager, "operation": "Apply", "apiVersion": live["apiVersion"]}
    claimed = tree(paths(ours.get("fieldsV1", {})).union(fields, restored))
    return [*entries, ours | {"fieldsType": "FieldsV1", "fieldsV1": claimed}]


def _entries(live: Object) -> list[Object]:
    entries = live["metadata"].get("managedFields", [])
    return [entry for entry in entries if entry.get("subresource") != "status"]


def _apply_entry(live: Object, manager: str) -> Object | None:
    applies = (entry for entry in _entries(live) if entry["operation"] == "Apply")
    return next((entry for entry in applies if entry["manager"] == manager), None)


def _has_recreated(entry: Object, desired: Object) -> bool:
    """Only an object's creator comes to own, by an update, its labels or its immutable selector."""
    keys = dig(desired, "metadata", "labels", default={})
    labels = {("f:metadata", "f:labels", f"f:{key}") for key in keys}
    owned = paths(entry.get("fieldsV1", {}))
    has_selector = desired["kind"] == kinds.DEPLOYMENT.name and _SELECTOR in owned
    has_labels = ("f:metadata", "f:labels") in owned and not labels.isdisjoint(owned)
    return entry["operation"] == "Update" and (has_selector or has_labels)


def _with_parents(members: Collection[Path]) -> set[Path]:
    return {path[:length] for path in members for length in range(1, len(path) + 1)}


def _is_left_alone(path: Path) -> bool:
    return path in _LEFT_ALONE or any(path[: len(root)] == root for root in _LEFT_ALONE_WITH_CONTENT)
