"""Act, for client trust. It needs neither helm nor a valid spec, so that nothing holds up a revocation."""

import asyncio
from dataclasses import replace

from application_connector import refs
from application_connector.engine.changeset import Action, ChangeSet, ChangeSetEntry
from application_connector.kube.client import Client
from application_connector.kube.errors import ConflictError, KubeError, NotFoundError
from application_connector.kube.objects import Object, Ref
from application_connector.lifecycle.inventory import Inventory
from application_connector.lifecycle.inventory_store import InventoryStore
from application_connector.lifecycle.reconcile.events import client_events, send_events
from application_connector.lifecycle.trust.clients import JudgedClient, status_of
from application_connector.lifecycle.trust.plan import TrustPlan

# So that a thousand new clients do not delay a revocation. Our own writes start the next pass.
_STATUSES_PER_PASS = 50


async def apply_trust(
    plan: TrustPlan, inventory: Inventory, client: Client, store: InventoryStore
) -> tuple[Inventory, ChangeSet]:
    changes = ChangeSet()
    if plan.bundle:
        inventory = replace(inventory, objects=inventory.objects | {refs.TRUST_BUNDLE})
        inventory = inventory.with_state(trusted_secrets=plan.secret_names or None)
        await store.save(inventory)
        changes += await store.resources.apply_all([plan.bundle])
    if live := plan.virtual_service:
        changes += await _patch(client, live, {"spec": {"http": live["spec"]["http"]}})
    if plan.is_in_effect:
        outdated = (each for each in plan.clients if status_of(each) != each.obj.get("status"))
        # Endings first, since somebody may be waiting for one.
        due = sorted(outdated, key=lambda each: not each.has_ended)[:_STATUSES_PER_PASS]
        for written in await asyncio.gather(*(_write_status(client, each) for each in due)):
            changes += written
    return inventory, changes


async def _write_status(client: Client, judged: JudgedClient) -> ChangeSet:
    status = status_of(judged)
    # With its version, so that the status never lands on another client of the same name.
    version = {"resourceVersion": judged.obj["metadata"]["resourceVersion"]}
    fields = dict.fromkeys(judged.obj.get("status", {})) | status
    changes = await _patch(client, judged.obj, {"metadata": version, "status": fields}, "status")
    if any(entry.result for entry in changes):
        await send_events(client, judged.obj, client_events(judged))
    return changes


async def _patch(client: Client, live: Object, patch: Object, subresource: str = "") -> ChangeSet:
    ref = Ref.of(live)
    try:
        result = await client.patch(ref, patch, subresource=subresource)
    except (ConflictError, NotFoundError):
        return ChangeSet()  # It has changed, which starts another pass.
    except KubeError as error:
        return ChangeSet((ChangeSetEntry(ref, Action.FAILED, str(error)),))
    return ChangeSet((ChangeSetEntry(ref, Action.UPDATED, result=result),))
