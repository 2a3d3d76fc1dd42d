"""The loop that all simulators share."""

import asyncio
import logging
from abc import ABC, abstractmethod

from application_connector.kube.cache import Cache
from application_connector.kube.client import Client
from application_connector.kube.credentials import Credentials
from application_connector.kube.errors import KubeError
from application_connector.kube.objects import Object, condition, timestamp

logger = logging.getLogger(__name__)

ANNOTATION_PREFIX = "sandbox.kyma-project.io/"
_RETRY_SECONDS = 0.2


class Simulator(ABC):
    """Runs `step` whenever something that it has read changes."""

    name: str

    @abstractmethod
    async def step(self, client: Client, cache: Cache) -> None: ...

    async def run(self, credentials: Credentials) -> None:
        changed = self._changed = asyncio.Event()
        async with Client(credentials, self.name) as client, Cache(client, changed.set) as cache:
            while True:
                changed.clear()
                try:
                    await self.step(client, cache)
                except KubeError as error:
                    logger.debug("%s will try again: %s", self.name, error)
                    asyncio.get_running_loop().call_later(_RETRY_SECONDS, changed.set)
                else:
                    await cache.drop_unused()
                await changed.wait()


def new_condition(obj: Object, type_: str, status: bool, **details: object) -> Object:
    """Keeps the time of the condition that it replaces, unless the status changes."""
    previous = condition(obj, type_)
    since = previous.get("lastTransitionTime") if previous.get("status") == str(status) else None
    return {"type": type_, "status": str(status), "lastTransitionTime": since or timestamp(), **details}
