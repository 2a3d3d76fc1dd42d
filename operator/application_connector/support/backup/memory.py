"""What the operator remembers: the part of its record that means something in another cluster."""

import asyncio
from contextlib import suppress

from application_connector.api import names
from application_connector.engine.ownership import applied_view
from application_connector.errors import ExplainedError
from application_connector.kube.client import Client
from application_connector.kube.errors import ConflictError
from application_connector.kube.objects import Object, dig
from application_connector.lifecycle import refs
from application_connector.lifecycle.record import Memory, Record
from application_connector.lifecycle.takeover import first_record

_ATTEMPTS = 3


async def read_record(client: Client, resource: Object | None) -> Record | None:
    """As the operator would load it, so also for the Go manager's. None if nothing is installed."""
    return await _record_of(await client.get(refs.INVENTORY), client, resource)


def portable_memory(memory: Memory) -> Memory:
    # With a UID that no object has, the operator puts the kept fields back.
    kept = {line: entry.model_copy(update={"uid": ""}) for line, entry in memory.kept.items()}
    return Memory(
        adopted=memory.adopted, domain=memory.domain, choice=memory.choice, serving=memory.serving, kept=kept
    )


def saved_memory(config_map: Object) -> Memory:
    if record := Record.from_config_map(config_map):
        return portable_memory(record.memory)
    raise ExplainedError(f"The backup's {refs.INVENTORY} is damaged; use another backup")


def is_remembered(saved: Memory, live: Memory) -> bool:
    # A choice holds for one domain, and the operator rightly makes another for another.
    has_moved = saved.choice and live.domain not in (None, saved.choice.domain)
    return (
        saved.adopted == live.adopted
        and bool(has_moved or saved.choice in (None, live.choice))
        and all(
            line in live.kept and live.kept[line].values == each.values for line, each in saved.kept.items()
        )
    )


async def write_memory(
    client: Client, saved: Memory, resource: Object | None, *, dry_run: bool = False
) -> None:
    """Keeps what an installation knows of itself: its objects, its mesh and the Secret that it serves."""
    for _ in range(_ATTEMPTS):
        stored = await client.get(refs.INVENTORY)
        live = await _record_of(stored, client, resource) or Record(Memory())
        config_map = live.remembering(
            owner=None,
            adopted=saved.adopted,
            choice=saved.choice,
            domain=live.memory.domain or saved.domain,
            serving=live.memory.serving or saved.serving,
            kept=live.memory.kept | saved.kept,
        ).to_config_map()
        if stored:
            config_map["metadata"]["resourceVersion"] = stored["metadata"]["resourceVersion"]
        with suppress(ConflictError):
            await client.apply(config_map, field_manager=names.FIELD_MANAGER, dry_run=dry_run)
            return
    raise ExplainedError(f"The operator keeps changing {refs.INVENTORY}; restore again when it has settled")


async def hand_over(client: Client, saved: Memory, resource: Object | None, patience: float) -> bool:
    """Writes the memory until the operator has adopted it, as a pass that began earlier saves its own.

    False if the operator went on with another. One that does not run will find it when it starts.
    """
    for _ in range(_ATTEMPTS):
        await write_memory(client, saved, resource)
        live = await _once_claimed(client, patience)
        if live is None or is_remembered(saved, live):
            return True
    return False


async def _once_claimed(client: Client, patience: float) -> Memory | None:
    with suppress(TimeoutError):
        async with asyncio.timeout(patience):
            while True:
                record = Record.from_config_map(await client.get(refs.INVENTORY) or {})
                if record and record.memory.owner:
                    return record.memory
                await asyncio.sleep(0.1)
    return None


async def _record_of(stored: Object | None, client: Client, resource: Object | None) -> Record | None:
    if stored and (record := Record.from_config_map(stored)):
        # Our write would vouch for a list that somebody has edited.
        is_trusted = dig(applied_view(stored, names.FIELD_MANAGER), "data", "objects") is not None
        return record if is_trusted else Record(record.memory).remembering(needs_survey=True)
    record = await first_record(client.get, resource or {"metadata": {}})
    return record if record.memory != Memory() else None
