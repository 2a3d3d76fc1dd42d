"""Act: record, apply, prune, record. Installing, upgrading and healing are all the same to it."""

from dataclasses import replace

from application_connector.controller.inventory_store import InventoryStore
from application_connector.controller.steps.preserve_fields import follow_preserved
from application_connector.engine.changeset import Action, ChangeSet, ChangeSetEntry
from application_connector.kube.client import Client
from application_connector.kube.objects import Ref
from application_connector.module import refs
from application_connector.module.adoption.preserved_fields import preserved_paths
from application_connector.module.desired import DesiredState
from application_connector.module.inventory import Inventory
from application_connector.module.pruning import prunable
from application_connector.module.tls.domains import as_written


async def apply(
    desired: DesiredState, inventory: Inventory, client: Client, store: InventoryStore
) -> ChangeSet:
    resources, new = store.resources, desired.refs - inventory.objects
    # Old and new objects are recorded first, so that no crash can leave one that the inventory lacks.
    before = as_written(inventory.state, desired.state, [refs.ISTIO_GATEWAY.name])
    inventory = Inventory(before, desired.refs | inventory.objects)
    await store.save(inventory)

    changes = await _copy_client_ca(desired, client)
    changes += await resources.delete_all(desired.superseded & inventory.objects)
    changes += await resources.apply_all(desired.objects, preserved_paths(before.preserved_fields), new)
    unfinished = [entry.ref for entry in changes.unfinished]

    # A switch of the served Secret or the hosts is recorded before the old certificate goes.
    written = as_written(before, desired.state, [ref.kind.name for ref in unfinished])
    inventory = replace(inventory, state=written).with_state(
        preserved_fields=await follow_preserved(
            before.preserved_fields, desired.objects, resources.read, client
        ),
    )
    await store.save(inventory)

    changes += await resources.delete_all(
        prunable(inventory.objects - desired.superseded, desired.refs, desired.retained, unfinished)
    )
    await store.save(replace(inventory, objects=desired.refs | (inventory.objects - changes.removed)))
    return changes


async def _copy_client_ca(desired: DesiredState, client: Client) -> ChangeSet:
    """Created and not applied, since the copy is the user's or the agent's from then on."""
    if (copy := desired.tls.client_ca_copy) is None:
        return ChangeSet()
    return ChangeSet((ChangeSetEntry(Ref.of(copy), Action.CREATED, result=await client.create(copy)),))
