"""The collaborators of a pass, which outlive it."""

from collections.abc import Collection
from dataclasses import replace

from application_connector import refs
from application_connector.api import names
from application_connector.engine.health import RolloutJudge
from application_connector.engine.ownership import Owner
from application_connector.engine.resource_manager import ResourceManager
from application_connector.kube.cache import Cache
from application_connector.kube.client import Client
from application_connector.kube.objects import Object, Ref, selector
from application_connector.lifecycle.adoption.discovery import LEFTOVERS
from application_connector.lifecycle.inventory import Inventory
from application_connector.lifecycle.reconcile.inventory_store import InventoryStore
from application_connector.lifecycle.reconcile.report import Report
from application_connector.render.renderer import Renderer

_OURS = selector(names.OWNER_LABELS)


class Tools:
    def __init__(self, client: Client, cache: Cache, renderer: Renderer) -> None:
        self.client, self.cache, self.renderer = client, cache, renderer
        # The Go manager put its finalizer on the Istio objects too.
        self.resources = ResourceManager(
            client, self.read, [names.FINALIZER], Owner(names.FIELD_MANAGER, names.OWNER_LABELS, LEFTOVERS)
        )
        self.inventories = InventoryStore(self.resources)
        self.rollouts = RolloutJudge(cache)

    async def read(self, ref: Ref) -> Object | None:
        """One of the module's objects, or a Secret."""
        # Until this binding exists, we may read nothing else in its namespace.
        if ref == refs.ISTIO_ACCESS:
            return await self.cache.get(ref)
        return await self.cache.get_labelled(ref, _OURS)

    async def remove(self, unwanted: Collection[Ref], inventory: Inventory, report: Report) -> Inventory:
        """Deletes objects, and gives the record less those that are gone."""
        entries = await self.resources.delete_all(unwanted)
        report.note(entries)
        return replace(inventory, objects=inventory.objects - {each.ref for each in entries if each.is_done})
