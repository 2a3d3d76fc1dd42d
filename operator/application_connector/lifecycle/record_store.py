"""Loads and saves the Record. Its ConfigMap heals like any other object."""

from application_connector.api import names
from application_connector.engine.apply import Outcome
from application_connector.engine.keeper import Keeper
from application_connector.engine.ownership import applied_view
from application_connector.errors import ExplainedError
from application_connector.kube.objects import Object, dig
from application_connector.lifecycle import refs
from application_connector.lifecycle.record import Record
from application_connector.lifecycle.takeover import first_record


class RecordStore:
    def __init__(self, keeper: Keeper) -> None:
        self._keeper = keeper
        self._saved: Record | None = None

    async def load(self, resource: Object) -> Record:
        """The stored record; the one we last saved if that was tampered with; else one from what is there."""
        uid = resource["metadata"]["uid"]
        stored = await self._keeper.read(refs.INVENTORY)
        if self._saved and self._saved.memory.owner == uid and not _is_untouched(stored):
            return self._saved
        record = Record.from_config_map(stored) if stored else None
        if record and "objects" not in _our_keys(stored):
            # Somebody else's list may name their objects, or lack ours.
            record = Record(record.memory).remembering(needs_survey=True)
        return (record or await first_record(self._keeper.read, resource)).remembering(owner=uid)

    async def save(self, record: Record) -> list[Outcome]:
        """Writes only if something differs. Nothing may go ahead unrecorded, so a failure is raised."""
        outcomes = await self._keeper.converge([record.to_config_map()])
        for outcome in outcomes:
            if not outcome.is_done:
                raise ExplainedError(f"Cannot save the inventory, {outcome.ref}: {outcome.detail}")
        self._saved = record
        return outcomes

    async def update(self, record: Record) -> None:
        """As `save`, but brings no ConfigMap back that an uninstall has already deleted."""
        if record.objects or await self._keeper.read(refs.INVENTORY):
            await self.save(record)

    async def delete(self) -> list[Outcome]:
        self._saved = None
        return await self._keeper.remove([refs.INVENTORY])

    async def delete_if_abandoned(self) -> None:
        """For a resource that went between our first write and its finalizer."""
        stored = await self._keeper.read(refs.INVENTORY)
        record = Record.from_config_map(stored) if stored else None
        if record and record.memory.owner and not (record.objects or record.memory.needs_survey):
            await self.delete()


def _is_untouched(stored: Object | None) -> bool:
    return _our_keys(stored) >= {"formatVersion", "memory", "objects"}


def _our_keys(stored: Object | None) -> set[str]:
    """Those that nobody has changed since we wrote them."""
    return set(dig(applied_view(stored, names.FIELD_MANAGER), "data", default={})) if stored else set()
