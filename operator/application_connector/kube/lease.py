"""Leader election on a Lease, by the rules of client-go, so that Go and Python processes can share one."""

import asyncio
import logging
import math
import socket
import time
import uuid
from collections.abc import Callable, Coroutine
from contextlib import suppress
from datetime import datetime, timedelta

from application_connector.errors import when
from application_connector.kube.client import Client
from application_connector.kube.errors import ConflictError, KubeError, NotLeaderError
from application_connector.kube.objects import Object, Ref, timestamp

logger = logging.getLogger(__name__)

_RELEASE_SECONDS = 2


class Lease:
    """It needs a Client of its own, since `require` blocks the writes of the controller's Client.

    If `owner` exists, the garbage collector removes the Lease after it.
    """

    def __init__(self, client: Client, ref: Ref, seconds: int = 15, *, owner: Ref | None = None) -> None:
        self._client, self._ref, self._seconds, self._owner = client, ref, seconds, owner
        # Others wait the whole duration; we stop a third earlier, which lets writes in flight land first.
        self._good_for = seconds * 2 / 3
        self._period = seconds * 2 / 15
        self._identity = f"{socket.gethostname()}_{uuid.uuid4()}"
        self._ours: Object | None = None
        self._held_until = -math.inf
        self._seen: Object = {}
        self._seen_at = 0.0

    @property
    def is_held(self) -> bool:
        return time.monotonic() < self._held_until

    def require(self) -> None:
        if not self.is_held:
            raise NotLeaderError(f"This process does not hold the {self._ref}, so it writes nothing.")

    async def lead(self, work: Callable[[], Coroutine[None, None, None]]) -> None:
        """Runs `work` whenever the Lease is ours and cancels it when that ends, until cancelled itself."""
        try:
            while True:
                await self._acquire()
                logger.info("Leading: holding the %s", self._ref)
                async with asyncio.TaskGroup() as group:
                    working = group.create_task(work())
                    await self._keep()
                    working.cancel()
                logger.warning("Standing by: could not renew the %s", self._ref)
        finally:
            await self._release()

    async def _acquire(self) -> None:
        while not await self._try_within(self._good_for):  # noqa: ASYNC110 - the Lease is polled, as in client-go
            await asyncio.sleep(self._period)

    async def _keep(self) -> None:
        is_renewed = True
        while self.is_held:
            pause = self._period * 2 if is_renewed else self._period / 4
            await asyncio.sleep(min(pause, self._held_until - time.monotonic()))
            # That leaves time for another try, so that one stalled connection does not cost the Lease.
            is_renewed = await self._try_within(min(self._period * 2, self._held_until - time.monotonic()))

    async def _try_within(self, seconds: float) -> bool:
        if seconds <= 0:
            return False
        try:
            async with asyncio.timeout(seconds):
                return await self._try()
        except ConflictError:
            return False
        except (KubeError, TimeoutError) as error:
            logger.warning("Cannot take or renew the %s: %s", self._ref, str(error) or "timed out")
            return False

    async def _try(self) -> bool:
        lease, self._ours = self._ours or await self._client.get(self._ref), None
        spec: Object = lease.get("spec", {}) if lease else {}
        if self._is_held_by_another(lease):
            self._held_until = -math.inf
            return False

        now = timestamp(micro=True)
        claim: Object = {
            "holderIdentity": self._identity,
            "leaseDurationSeconds": self._seconds,
            "renewTime": now,
        }
        if spec.get("holderIdentity") != self._identity:
            claim |= {"acquireTime": now, "leaseTransitions": spec.get("leaseTransitions", -1) + 1}
        sent_at = time.monotonic()
        if lease:
            self._ours = await self._client.replace(lease | {"spec": spec | claim})
        else:
            self._ours = await self._client.create(self._ref.new(spec=claim))
        self._seen, self._held_until = self._ours["spec"], sent_at + self._good_for
        if self._owner and "acquireTime" in claim:
            await self._add_owner(self._ours, self._owner)
        return True

    async def _add_owner(self, lease: Object, owner: Ref) -> None:
        """A separate write, so that a cluster that refuses the ownerReference still grants the Lease."""
        try:
            async with asyncio.timeout(self._period):
                if not (found := await self._client.get(owner)):
                    return
                uid, owners = found["metadata"]["uid"], lease["metadata"].get("ownerReferences", [])
                if all(each["uid"] != uid for each in owners):
                    kind = {"apiVersion": owner.kind.api_version, "kind": owner.kind.name}
                    added = {"ownerReferences": [*owners, kind | {"name": owner.name, "uid": uid}]}
                    self._ours = await self._client.replace(lease | {"metadata": lease["metadata"] | added})
        except (KubeError, TimeoutError) as error:
            logger.info("Cannot make the %s own the %s: %s", owner, self._ref, str(error) or "timed out")

    def _is_held_by_another(self, lease: Object | None) -> bool:
        # Clocks differ, so a claim ages from when we first saw it. Deleting the Lease does not end one.
        if lease and lease.get("spec", {}) != self._seen:
            self._seen, self._seen_at = lease.get("spec", {}), time.monotonic()
        if self._seen.get("holderIdentity") in (None, "", self._identity):
            return False
        return bool(time.monotonic() - self._seen_at < self._seen.get("leaseDurationSeconds", self._seconds))

    async def _release(self) -> None:
        was_held, self._held_until = self.is_held, -math.inf
        if not was_held:
            return
        with suppress(KubeError, TimeoutError):
            async with asyncio.timeout(_RELEASE_SECONDS):
                await self._client.patch(
                    self._ref,
                    [
                        {"op": "test", "path": "/spec/holderIdentity", "value": self._identity},
                        {"op": "replace", "path": "/spec/holderIdentity", "value": ""},
                    ],
                )
                logger.info("Released the %s", self._ref)


def lease_lapse(lease: Object, now: datetime) -> str | None:
    if not (lease.get("holderIdentity") and lease.get("renewTime")):
        return "nobody holds the Lease"
    renewed = datetime.fromisoformat(lease["renewTime"])
    if now > renewed + timedelta(seconds=lease.get("leaseDurationSeconds", 0)):
        return f"{lease['holderIdentity']} last renewed the Lease on {when(renewed)}"
    return None
