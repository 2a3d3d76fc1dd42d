"""What a cluster has accepted from its hub. Only an explicit removal deletes an item. No I/O."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from pydantic import Field

from application_connector.api.model import Model
from application_connector.fleet.items import items_of
from application_connector.fleet.models import AssignmentSpec, ItemState


class Item(Model):
    id: str
    value: Any = None
    is_unlisted: bool = False
    """The hub no longer lists it and has recorded no removal, as after a restore from an older backup."""


class Accepted(Model):
    """One policy, as the syncer has stored it."""

    revision: str
    issued_at: datetime
    priority: int
    items: dict[str, Item]
    to_delete: list[str] = Field(default=[], alias="doomed")
    """Removed by the hub, and still to be deleted here."""
    released: bool = False


@dataclass(frozen=True)
class ItemResult:
    state: ItemState
    reason: str | None = None


APPLIED = ItemResult(ItemState.APPLIED)
failed = partial(ItemResult, ItemState.FAILED)
blocked = partial(ItemResult, ItemState.BLOCKED)
overridden = partial(ItemResult, ItemState.OVERRIDDEN)


def accept(stored: Accepted | None, offered: AssignmentSpec) -> Accepted | None:
    if stored and offered.issued_at <= stored.issued_at:
        return stored
    if stored is None and offered.released:
        return None
    listed = {key: Item(id=offered.ids.get(key, ""), value=value) for key, value in items_of(offered).items()}
    earlier = {key: item for key, item in (stored.items if stored else {}).items() if key not in listed}
    removed = {
        each.item for each in offered.removed if each.item in earlier and earlier[each.item].id == each.id
    }
    unlisted = {
        key: item.model_copy(update={"is_unlisted": True})
        for key, item in earlier.items()
        if key not in removed
    }
    return Accepted(
        revision=offered.revision,
        issued_at=offered.issued_at,
        priority=offered.priority,
        items=listed | unlisted,
        to_delete=sorted(removed.union(stored.to_delete if stored else ()) - listed.keys()),
        released=offered.released,
    )


def winners(policies: dict[str, Accepted]) -> dict[str, str]:
    """For each item, the policy that wins: the highest priority, then the first name."""
    claims = [
        (item.is_unlisted, -policy.priority, name, key)
        for name, policy in policies.items()
        if not policy.released
        for key, item in policy.items.items()
    ]
    return {key: name for *_, name, key in sorted(claims, reverse=True)}
