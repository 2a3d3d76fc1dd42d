"""Act, for client trust. It needs neither helm nor a valid spec, so that nothing holds up a revocation."""

import asyncio
from collections.abc import Awaitable
from dataclasses import replace

from application_connector.api import names
from application_connector.controller.inventory_store import InventoryStore
from application_connector.engine.changeset import Action, ChangeSet, ChangeSetEntry
from application_connector.engine.plan import Change
from application_connector.engine.resource_manager import ResourceManager
from application_connector.kube.client import Client
from application_connector.kube.errors import ConflictError, KubeError, NotFoundError
from application_connector.kube.events import send_events
from application_connector.kube.objects import Object, Ref, dig, is_terminating
from application_connector.module import refs
from application_connector.module.events import client_events
from application_connector.module.inventory import Inventory
from application_connector.module.trust.clients import JudgedClient, status_of
from application_connector.module.trust.plan import TrustPlan

# So that a thousand new clients do not delay a revocation. Our own writes start the next pass.
_STATUSES_PER_PASS, _AT_ONCE = 48, 8


async def apply_trust(
    plan: TrustPlan, inventory: Inventory, client: Client, store: InventoryStore
) -> tuple[Inventory, ChangeSet]:
    changes = ChangeSet()
    if plan.bundle and refs.TRUST_BUNDLE not in inventory.objects:
        inventory = replace(inventory, objects=inventory.objects | {refs.TRUST_BUNDLE})
        await store.save(inventory)
    # First, since it is small, and refuses a certificate on new and open connections alike.
    if live := plan.virtual_service:
        routes = {"spec": {"http": live["spec"]["http"]}}
        changes += await _attempt(Ref.of(live), client.patch(Ref.of(live), routes))
    if plan.bundle:
        changes += await _store_bundle(plan.bundle, client, store.resources)
    state = inventory.state.with_changes(
        trusted_secrets=(plan.secret_names or None) if plan.bundle else inventory.state.trusted_secrets,
        deleted_clients=dict(plan.deleted) or None,
        revoked_clients=dict(plan.revoked) or None,
    )
    if state != inventory.state:
        inventory = replace(inventory, state=state)
        await store.save(inventory)
    if plan.is_in_effect:
        outdated = (each for each in plan.clients if status_of(each) != each.obj.get("status"))
        # Endings first, since somebody may be waiting for one.
        due = sorted(outdated, key=lambda each: not each.has_ended)[:_STATUSES_PER_PASS]
        for start in range(0, len(due), _AT_ONCE):
            writes = (_write_status(client, each) for each in due[start : start + _AT_ONCE])
            changes = sum(await asyncio.gather(*writes), changes)
    return inventory, changes


async def _store_bundle(bundle: Object, client: Client, resources: ResourceManager) -> ChangeSet:
    """Replaced whole, so that no key that somebody has added stays. For a full bundle that is also four times
    as fast as an apply."""
    ref, live = Ref.of(bundle), await resources.read(Ref.of(bundle))
    if live is None or is_terminating(live) or live.get("immutable") or live["type"] != bundle["type"]:
        return await resources.apply_all([bundle])
    labels = dig(live, "metadata", "labels", default={})
    if live.get("data") == bundle["data"] and labels == labels | names.OWNER_LABELS:
        return ChangeSet()

    entries = live["metadata"].get("managedFields", [])
    # Whoever created the Secret goes on owning the map itself, as ".", when none of its keys is theirs.
    editors = {
        each["manager"] for each in entries if dig(each, "fieldsV1", "f:data", default={}).keys() - {"."}
    } - {names.FIELD_MANAGER}
    change = Change(bundle, live, is_repair=bool(editors), editors=tuple(sorted(editors)))
    if editors and resources.backoff.is_paused(ref):
        return ChangeSet((ChangeSetEntry(ref, Action.DEFERRED, "contested", change),))
    if editors:
        resources.backoff.record_repair(ref, change.editors)
    metadata = live["metadata"] | {"labels": labels | names.OWNER_LABELS}
    return await _attempt(ref, client.replace(bundle | {"metadata": metadata}, metadata_only=True), change)


async def _write_status(client: Client, judged: JudgedClient) -> ChangeSet:
    status = status_of(judged)
    # With its version, so that the status never lands on another client of the same name.
    version = {"resourceVersion": judged.obj["metadata"]["resourceVersion"]}
    fields = dict.fromkeys(judged.obj.get("status", {})) | status
    ref = Ref.of(judged.obj)
    changes = await _attempt(
        ref, client.patch(ref, {"metadata": version, "status": fields}, subresource="status")
    )
    if any(entry.result for entry in changes):
        await send_events(client, judged.obj, client_events(judged))
    return changes


async def _attempt(ref: Ref, write: Awaitable[Object], change: Change | None = None) -> ChangeSet:
    try:
        result = await write
    except (ConflictError, NotFoundError):
        return ChangeSet()  # It has changed, which starts another pass.
    except KubeError as error:
        return ChangeSet((ChangeSetEntry(ref, Action.FAILED, str(error)),))
    return ChangeSet((ChangeSetEntry(ref, Action.UPDATED, change=change, result=result),))
