"""Keeps a Snapshot of the cluster's Applications, and the last one while the API server is away."""

import asyncio
import logging

from application_connector import refs
from application_connector.catalog.snapshot import ApplicationRecords, Snapshot
from application_connector.kube.client import Client
from application_connector.kube.objects import Object
from application_connector.kube.watch import Scope, Watch

logger = logging.getLogger(__name__)

# Changes that come faster than this share one snapshot.
_PAUSE_SECONDS = 0.1


class Follower:
    def __init__(self, client: Client, watch_seconds: int) -> None:
        self.snapshot: Snapshot | None = None
        """None until the first listing is in whole."""
        self._changed = asyncio.Event()
        self.watch = Watch(client, Scope(refs.APPLICATION), self._changed.set, _to_block, watch_seconds)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self.watch.run())
            while True:
                await self._changed.wait()
                self._changed.clear()
                if self.watch.error:
                    logger.warning("Cannot follow the Applications: %s", self.watch.error)
                if self.watch.is_loaded:
                    blocks = {ref.name: obj["block"] for ref, obj in self.watch.objects.items()}
                    if self.snapshot is None or blocks != self.snapshot.blocks:
                        self.snapshot = Snapshot(blocks, self.snapshot)
                await asyncio.sleep(_PAUSE_SECONDS)


def _to_block(application: Object) -> Object:
    """The Application itself is dropped at once, and its targets and Secret names with it."""
    return {"metadata": {}, "block": ApplicationRecords.of(application)}
