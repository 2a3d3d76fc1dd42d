"""What differs between the objects that we want and the live ones. No I/O."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from application_connector.engine.fields import Path
from application_connector.engine.ownership import (
    REPLICAS,
    added_by_hand,
    applied_view,
    content,
    editors,
    left_by_restore,
)
from application_connector.kube import kinds
from application_connector.kube.objects import Object, Ref, dig, is_terminating

PreservedPaths = Mapping[Ref, Collection[Path]]
"""Fields that people have added, and that may stay."""


@dataclass(frozen=True)
class Change:
    desired: Object
    live: Object | None
    is_repair: bool = False
    """The live object has drifted, as opposed to the desired one having changed."""
    editors: tuple[str, ...] = ()
    """The field managers of those who changed it. A deletion or a removed field leaves none."""
    added: frozenset[Path] = frozenset()
    """To be removed."""
    revive_to: int | None = None
    """The replicas for a Deployment at zero, where its autoscaler has stopped acting."""
    restored: frozenset[Path] = frozenset()
    """To be removed too, though nobody has added them: a restore tool owns them."""
    spared: frozenset[Path] = frozenset()
    """Never to be removed."""

    @property
    def ref(self) -> Ref:
        return Ref.of(self.desired)


@dataclass(frozen=True)
class _Settled:
    uid: str
    desired: Object
    view: Object
    """What the server made of it: 0.5 cores become 500m, and a webhook may rewrite an image."""


class Planner:
    """Caches the result of each object's last apply, to tell drift from a new desired state."""

    def __init__(self, manager: str, obsolete_finalizers: Collection[str] = ()) -> None:
        self._manager = manager
        self._obsolete_finalizers = frozenset(obsolete_finalizers)
        self._settled: dict[Ref, _Settled] = {}
        self._checked: dict[Ref, tuple[object, ...]] = {}

    def plan(
        self, desired: list[Object], live: Mapping[Ref, Object | None], preserved: PreservedPaths
    ) -> list[Change]:
        """The changes for the objects in `live`; those that could not be read are left out."""
        floors = autoscaler_floors(desired)
        changes = []
        for obj in desired:
            ref = Ref.of(obj)
            if ref not in live:
                continue
            # Most passes find most objects as they were.
            seen = (obj, dig(live[ref], "metadata", "resourceVersion"), floors.get(ref), preserved.get(ref))
            if self._checked.get(ref) == seen:
                continue
            if change := self._compare(obj, live[ref], floors.get(ref), preserved.get(ref, ())):
                changes.append(change)
            else:
                self._checked[ref] = seen
        return changes

    def settle(self, desired: Object, applied: Object) -> None:
        self._settled[Ref.of(desired)] = _Settled(
            applied["metadata"]["uid"], desired, applied_view(applied, self._manager)
        )

    def has_applied(self, live: Object) -> bool:
        """This very object, even if an edit has since removed every sign of that."""
        settled = self._settled.get(Ref.of(live))
        return settled is not None and settled.uid == live["metadata"]["uid"]

    def forget(self, ref: Ref) -> None:
        self._settled.pop(ref, None)
        self._checked.pop(ref, None)

    def obsolete_finalizers(self, live: Object) -> frozenset[str]:
        return self._obsolete_finalizers.intersection(live["metadata"].get("finalizers", []))

    def _compare(
        self, desired: Object, live: Object | None, floor: int | None, preserved: Collection[Path]
    ) -> Change | None:
        settled = self._settled.get(Ref.of(desired))
        if settled and settled.desired != desired:
            settled = None
        if live is None:
            return Change(desired, None, is_repair=settled is not None)

        view = applied_view(live, self._manager)
        is_as_applied = view == content(desired) or (settled is not None and view == settled.view)
        spared = frozenset({*preserved, REPLICAS} if floor else preserved)
        added = added_by_hand(live, desired, spared)
        revive_to = floor if dig(live, "spec", "replicas") == 0 else None
        is_going = is_terminating(live) or is_wrongly_headless(desired, live)
        if is_as_applied and not (added or revive_to or is_going or self.obsolete_finalizers(live)):
            self._settled[Ref.of(desired)] = _Settled(live["metadata"]["uid"], desired, view)
            return None

        culprits = editors(live, desired, self._manager, added | {REPLICAS} if revive_to else added)
        is_repair = settled is not None or bool(added or revive_to or (culprits and view))
        restored = left_by_restore(live, desired, self._manager, spared)
        return Change(desired, live, is_repair, culprits, added, revive_to, restored, spared)


def is_wrongly_headless(desired: Object, live: Object) -> bool:
    # An apply without `clusterIP` keeps the present one, even "None".
    return bool(
        live["kind"] == kinds.SERVICE.name
        and dig(live, "spec", "clusterIP") == "None"
        and dig(desired, "spec", "clusterIP") != "None"
    )


def autoscaler_floors(objects: Iterable[Object]) -> dict[Ref, int]:
    """The Deployments whose replicas belong to an autoscaler, with its minimum."""
    floors = {}
    for obj in objects:
        if obj["kind"] == kinds.AUTOSCALER.name:
            target = kinds.DEPLOYMENT.named(obj["spec"]["scaleTargetRef"]["name"], Ref.of(obj).namespace)
            floors[target] = obj["spec"].get("minReplicas", 1)
    return floors


def references(obj: Object) -> list[Ref]:
    """The Deployment that it scales, the role that it binds, and the accounts that it binds or runs as."""
    namespace = Ref.of(obj).namespace
    named = [dig(obj, "spec", "scaleTargetRef"), obj.get("roleRef"), *obj.get("subjects", [])]
    if account := dig(obj, "spec", "template", "spec", "serviceAccountName"):
        named.append({"kind": kinds.SERVICE_ACCOUNT.name, "name": account})
    return [
        kind.named(each["name"], "" if kind == kinds.CLUSTER_ROLE else each.get("namespace", namespace))
        for each in filter(None, named)
        for kind in (kinds.DEPLOYMENT, kinds.ROLE, kinds.CLUSTER_ROLE, kinds.SERVICE_ACCOUNT)
        if kind.name == each.get("kind")
    ]
