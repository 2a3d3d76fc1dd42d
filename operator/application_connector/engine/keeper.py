"""ResourceManager with the names and results that it had in 2.0.0."""

from collections.abc import Collection

from application_connector.engine.apply import Outcome
from application_connector.engine.plan import Kept
from application_connector.engine.resource_manager import Read as Read
from application_connector.engine.resource_manager import ResourceManager
from application_connector.engine.resource_manager import logger as logger
from application_connector.engine.rivalry import Rivalry
from application_connector.kube.objects import Object, Ref


class Keeper(ResourceManager):
    @property
    def rivalry(self) -> Rivalry:
        return self.backoff

    async def converge(
        self, desired: list[Object], kept: Kept | None = None, new: Collection[Ref] = ()
    ) -> list[Outcome]:
        return list(await self.apply_all(desired, kept, new))

    async def remove(self, refs: Collection[Ref]) -> list[Outcome]:
        return list(await self.delete_all(refs))
