"""Saves the inventory. Its ConfigMap heals like any other object."""

from application_connector.api import names
from application_connector.controller.reads.reader import ModuleReader
from application_connector.engine.changeset import ChangeSet
from application_connector.engine.resource_manager import Read, ResourceManager
from application_connector.errors import ExplainedError
from application_connector.kube.client import Client
from application_connector.module import refs
from application_connector.module.adoption.discovery import OWNER
from application_connector.module.inventory import Inventory


def resource_manager(client: Client, read: Read) -> ResourceManager:
    # The Go manager put its finalizer on the Istio objects too.
    return ResourceManager(client, read, OWNER, [names.FINALIZER])


class InventoryStore:
    def __init__(self, resources: ResourceManager, reader: ModuleReader) -> None:
        self.resources, self._reader = resources, reader

    async def save(self, inventory: Inventory) -> None:
        if inventory != self._reader.saved_inventory:
            await self.apply(inventory)

    async def apply(self, inventory: Inventory) -> ChangeSet:
        """Also repairs the ConfigMap. Nothing may go ahead unrecorded, so a failure is raised."""
        desired = [inventory.to_config_map()]
        changes = await self.resources.apply_all(desired)
        # A copy of an inventory is ours, even without our labels.
        if changes.conflicts and Inventory.from_config_map(await self.resources.read(refs.INVENTORY) or {}):
            changes = await self.resources.apply_all(desired, adoptable=[refs.INVENTORY])
        if changes.unfinished:
            raise ExplainedError(
                f"Cannot save the inventory, {refs.INVENTORY}: {changes.unfinished[0].detail}"
            )
        self._reader.saved_inventory = inventory
        return changes

    async def update(self, inventory: Inventory) -> None:
        """As `apply`, but does not bring back a ConfigMap that an uninstall has already deleted."""
        if inventory.objects or await self.resources.read(refs.INVENTORY):
            await self.apply(inventory)

    async def delete(self) -> ChangeSet:
        self._reader.saved_inventory = None
        return await self.resources.delete_all([refs.INVENTORY])

    async def delete_if_abandoned(self) -> None:
        """For a resource that was deleted between our first write and its finalizer."""
        found = Inventory.from_config_map(await self.resources.read(refs.INVENTORY) or {})
        if found and found.state.owner and not (found.objects or found.state.needs_discovery):
            await self.delete()
