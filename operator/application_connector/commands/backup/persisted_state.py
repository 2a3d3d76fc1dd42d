"""The part of the operator's persisted state that means something in another cluster."""

import asyncio
from contextlib import suppress

from application_connector.api import names
from application_connector.controller.reads.inventory import load_inventory
from application_connector.errors import ExplainedError
from application_connector.kube.client import Client
from application_connector.kube.errors import ConflictError
from application_connector.kube.objects import Object
from application_connector.module import refs
from application_connector.module.inventory import Inventory, PersistedState

# A restore starts rollouts, and any running pass overwrites the inventory with the state that it read.
_ATTEMPTS = 30


async def read_inventory(client: Client, resource: Object | None) -> Inventory | None:
    """As the operator would load it, so also for the Go manager's. None if nothing is installed."""
    stored = await client.get(refs.INVENTORY)
    inventory = await load_inventory(stored, client.get, resource)
    return inventory if stored or inventory.state != PersistedState() else None


def portable_state(state: PersistedState) -> PersistedState:
    # An empty UID matches no object, so the operator applies the preserved fields again.
    preserved = {line: each.model_copy(update={"uid": ""}) for line, each in state.preserved_fields.items()}
    return PersistedState(
        adopted=state.adopted,
        domain=state.domain,
        choice=state.choice,
        serving=state.serving,
        preserved_fields=preserved,
    )


def saved_state(config_map: Object) -> PersistedState:
    if inventory := Inventory.from_config_map(config_map):
        return portable_state(inventory.state)
    raise ExplainedError(f"The backup's {refs.INVENTORY} is damaged; use another backup")


def is_restored(saved: PersistedState, live: PersistedState) -> bool:
    # The certificate source is chosen per domain, so it may differ once the domain has changed.
    has_moved = saved.choice and live.domain not in (None, saved.choice.domain)
    return (
        saved.adopted == live.adopted
        and bool(has_moved or saved.choice in (None, live.choice))
        and all(
            line in live.preserved_fields and live.preserved_fields[line].values == each.values
            for line, each in saved.preserved_fields.items()
        )
    )


async def write_state(
    client: Client, saved: PersistedState, resource: Object | None, *, dry_run: bool = False
) -> None:
    """Merges `saved` into the inventory. The live object list, mesh, domain and served Secret win."""
    for _ in range(_ATTEMPTS):
        stored = await client.get(refs.INVENTORY)
        live = await load_inventory(stored, client.get, resource)
        config_map = live.with_state(
            owner=None,
            adopted=saved.adopted,
            choice=saved.choice,
            domain=live.state.domain or saved.domain,
            serving=live.state.serving or saved.serving,
            preserved_fields=live.state.preserved_fields | saved.preserved_fields,
        ).to_config_map()
        if stored:
            config_map["metadata"]["resourceVersion"] = stored["metadata"]["resourceVersion"]
        with suppress(ConflictError):
            await client.apply(config_map, field_manager=names.FIELD_MANAGER, dry_run=dry_run)
            return
    raise ExplainedError(f"The operator keeps changing {refs.INVENTORY}; restore again when it has settled")


async def hand_over(
    client: Client, saved: PersistedState, resource: Object | None, timeout_seconds: float
) -> bool:
    """Writes the state until the operator has loaded it, since a running pass may overwrite it.

    False if the operator keeps a different state. A stopped operator loads it when it starts.
    """
    for _ in range(_ATTEMPTS):
        await write_state(client, saved, resource)
        live = await _once_claimed(client, timeout_seconds)
        if live is None or is_restored(saved, live):
            return True
    return False


async def _once_claimed(client: Client, timeout_seconds: float) -> PersistedState | None:
    with suppress(TimeoutError):
        async with asyncio.timeout(timeout_seconds):
            while True:
                inventory = Inventory.from_config_map(await client.get(refs.INVENTORY) or {})
                if inventory and inventory.state.owner:
                    return inventory.state
                await asyncio.sleep(0.1)
    return None
