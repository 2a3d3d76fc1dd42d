"""The collaborators of a pass, which outlive it."""

from collections.abc import Collection
from dataclasses import replace

from application_connector.api import names
from application_connector.engine.health import RolloutJudge
from application_connector.engine.keeper import Keeper
from application_connector.kube.cache import Cache
from application_connector.kube.client import Client
from application_connector.kube.objects import Object, Ref, selector
from application_connector.lifecycle import refs
from application_connector.lifecycle.record import Record
from application_connector.lifecycle.record_store import RecordStore
from application_connector.lifecycle.report import Report
from application_connector.render.renderer import Renderer

_OURS = selector(names.OWNER_LABELS)


class Tools:
    def __init__(self, client: Client, cache: Cache, renderer: Renderer) -> None:
        self.client, self.cache, self.renderer = client, cache, renderer
        # The Go manager put its finalizer on the Istio objects too.
        self.keeper = Keeper(client, self.read, obsolete_finalizers=[names.FINALIZER])
        self.records = RecordStore(self.keeper)
        self.rollouts = RolloutJudge(cache)

    async def read(self, ref: Ref) -> Object | None:
        """One of the module's objects, or a Secret."""
        # Until this binding exists, we may read nothing else in its namespace.
        if ref == refs.ISTIO_ACCESS:
            return await self.cache.get(ref)
        return await self.cache.get_labelled(ref, _OURS)

    async def remove(self, unwanted: Collection[Ref], record: Record, report: Report) -> Record:
        """Deletes objects, and gives the record less those that are gone."""
        outcomes = await self.keeper.remove(unwanted)
        report.note(outcomes)
        return replace(record, objects=record.objects - {each.ref for each in outcomes if each.is_done})
