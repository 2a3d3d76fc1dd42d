"""Loads and saves the Record. Its ConfigMap heals like any other object."""

from application_connector import refs
from application_connector.api import names
from application_connector.engine.changeset import ChangeSet
from application_connector.engine.ownership import applied_view
from application_connector.engine.resource_manager import ResourceManager
from application_connector.errors import ExplainedError
from application_connector.kube.objects import Object, dig
from application_connector.lifecycle.adoption.discovery import infer_inventory
from application_connector.lifecycle.inventory import Inventory


class InventoryStore:
    def __init__(self, resources: ResourceManager) -> None:
        self._resources = resources
        self._saved: Inventory | None = None

    async def load(self, resource: Object) -> Inventory:
        """The stored record; the one we last saved if that was tampered with; else one from what is there."""
        uid = resource["metadata"]["uid"]
        stored = await self._resources.read(refs.INVENTORY)
        if self._saved and self._saved.state.owner == uid and not _is_untouched(stored):
            return self._saved
        inventory = Inventory.from_config_map(stored) if stored else None
        if inventory and "objects" not in _our_keys(stored):
            # Somebody else's list may name their objects, or lack ours.
            inventory = Inventory(inventory.state).with_state(needs_discovery=True)
        return (inventory or await infer_inventory(self._resources.read, resource)).with_state(owner=uid)

    async def save(self, inventory: Inventory) -> ChangeSet:
        """Writes only if something differs. Nothing may go ahead unrecorded, so a failure is raised."""
        entries = await self._resources.apply_all([inventory.to_config_map()])
        for entry in entries:
            if not entry.is_done:
                raise ExplainedError(f"Cannot save the inventory, {entry.ref}: {entry.detail}")
        self._saved = inventory
        return entries

    async def update(self, inventory: Inventory) -> None:
        """As `save`, but brings no ConfigMap back that an uninstall has already deleted."""
        if inventory.objects or await self._resources.read(refs.INVENTORY):
            await self.save(inventory)

    async def delete(self) -> ChangeSet:
        self._saved = None
        return await self._resources.delete_all([refs.INVENTORY])

    async def delete_if_abandoned(self) -> None:
        """For a resource that went between our first write and its finalizer."""
        stored = await self._resources.read(refs.INVENTORY)
        inventory = Inventory.from_config_map(stored) if stored else None
        if inventory and inventory.state.owner and not (inventory.objects or inventory.state.needs_discovery):
            await self.delete()


def _is_untouched(stored: Object | None) -> bool:
    return _our_keys(stored) >= {"formatVersion", "memory", "objects"}


def _our_keys(stored: Object | None) -> set[str]:
    """Those that nobody has changed since we wrote them."""
    return set(dig(applied_view(stored, names.FIELD_MANAGER), "data", default={})) if stored else set()
