"""What a pass needs before it can observe: the inventory, the finalizer, access and a first revision."""

from application_connector.api import names
from application_connector.controller.inventory_store import InventoryStore
from application_connector.controller.reads.facts import gather_facts, has_istio_namespace, or_unknown
from application_connector.controller.reads.inventory import discover_existing
from application_connector.controller.reads.revisions import installed_revision, list_revisions
from application_connector.controller.revision_store import store_revision
from application_connector.engine.changeset import Action, ChangeSet, ChangeSetEntry
from application_connector.engine.resource_manager import ResourceManager
from application_connector.kube import kinds
from application_connector.kube.client import Client, Reader
from application_connector.kube.events import send_events
from application_connector.kube.objects import Object, Ref, is_terminating
from application_connector.module import refs
from application_connector.module.events import adoption_events
from application_connector.module.facts import Unknown
from application_connector.module.inventory import Inventory
from application_connector.module.observed import read_spec
from application_connector.module.revisions.revision import stored_revisions
from application_connector.module.served import has_our_finalizer
from application_connector.render.renderer import Renderer

# istio-system may not have existed when the manifest was applied, so the operator makes this binding itself.
_BINDING = refs.ISTIO_ACCESS.new(
    names.OWNER_LABELS,
    roleRef={
        "apiGroup": kinds.CLUSTER_ROLE.group,
        "kind": kinds.CLUSTER_ROLE.name,
        "name": names.ISTIO_ACCESS,
    },
    subjects=[{"kind": kinds.SERVICE_ACCOUNT.name, "name": names.MANAGER, "namespace": names.NAMESPACE}],
)
_PROPAGATION_SECONDS = 10


async def prepare(
    resource: Object, client: Client, reader: Reader, store: InventoryStore, renderer: Renderer
) -> tuple[Inventory, ChangeSet]:
    inventory, changes = await store.load(resource), ChangeSet()
    if is_terminating(resource):
        is_active = inventory.state.needs_discovery
    else:
        # Our own installation is looked for in any state, or the status could say nothing about it.
        is_active = not read_spec(resource)[1] or bool(
            inventory.state.needs_discovery and inventory.state.domain
        )
        # Saved first, since a takeover can only be told from a fresh install before we change anything.
        changes += await store.save(inventory)
        changes += await _add_finalizer(client, resource)

    if (is_active or inventory.objects) and await or_unknown(has_istio_namespace(reader)) is True:
        changes += await _bind_in_istio_system(client, reader, store.resources)
    if is_active and inventory.state.needs_discovery:
        inventory = await discover_existing(inventory, await gather_facts(reader), client.get, renderer)
        await store.save(inventory)
        await send_events(client, resource, adoption_events(inventory.state))
    if not (is_terminating(resource) or read_spec(resource)[1]):
        changes += await _store_installed_revision(resource, inventory, client, reader, store.resources)
    return inventory, changes


async def _store_installed_revision(
    resource: Object, inventory: Inventory, client: Client, reader: Reader, resources: ResourceManager
) -> ChangeSet:
    """Before anything is applied over it, so that an upgrade from 2.0.0 can be paused or rolled back too."""
    listed = await or_unknown(list_revisions(reader))
    if isinstance(listed, Unknown) or (listed and inventory.state.stores_revisions):
        return ChangeSet()
    found, revisions = (
        await or_unknown(installed_revision(resource, inventory, resources.read)),
        stored_revisions(listed),
    )
    if not isinstance(found, tuple) or (revisions and revisions[0].data.objects == found[0].objects):
        return ChangeSet()
    return await store_revision(found[0], revisions, client, resources, is_ready=found[1])


async def _add_finalizer(client: Client, resource: Object) -> ChangeSet:
    if has_our_finalizer(resource):
        return ChangeSet()
    metadata, path = resource["metadata"], "/metadata/finalizers"
    patched = await client.patch(
        Ref.of(resource),
        [
            {"op": "test", "path": "/metadata/uid", "value": metadata["uid"]},
            {"op": "test", "path": path, "value": metadata.get("finalizers")},
            {"op": "add", "path": path, "value": [*metadata.get("finalizers", []), names.FINALIZER]},
        ],
    )
    return ChangeSet((ChangeSetEntry(Ref.of(resource), Action.UPDATED, result=patched),))


async def _bind_in_istio_system(client: Client, reader: Reader, resources: ResourceManager) -> ChangeSet:
    # Without the manifest's ClusterRole we run from somebody's own kubeconfig, and have what they have.
    if await reader.get(refs.ISTIO_ACCESS_ROLE) is None:
        return ChangeSet()
    changes = await resources.apply_all([_BINDING])
    if any(entry.result for entry in changes):
        client.expect_access(names.ISTIO_NAMESPACE, _PROPAGATION_SECONDS)
        await client.get(refs.SERVED_SECRET)  # One request waits for the binding, not each of the next.
    return changes
