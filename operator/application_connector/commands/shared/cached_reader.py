"""A Reader that asks the API server each question once, and records what it could not read."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, TypeVar

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.kube.client import Client, Objects
from application_connector.kube.errors import KubeError, NotFoundError
from application_connector.kube.objects import Kind, Object, Ref, by_name

T = TypeVar("T")


class CachedReader:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.failures: dict[str, KubeError] = {}
        """By what was asked for, oldest first."""
        self._answers: dict[Hashable, asyncio.Task[Any]] = {}

    async def get(self, ref: Ref) -> Object | None:
        if (ref.kind, ref.namespace) == (kinds.SECRET, names.NAMESPACE):
            return (await self.secrets()).get(ref.name)
        return await self._once(ref, str(ref), lambda: self.client.get(ref))

    async def list(self, kind: Kind, namespace: str = "", *, labels: str = "") -> Objects:
        """In pages. Empty if the kind is not served."""
        words = [kind.plural, namespace and f"in {namespace}", labels and f"with {labels}"]
        what = " ".join(filter(None, words))
        return await self._once((kind, namespace, labels), what, lambda: self._list(kind, namespace, labels))

    async def secrets(self) -> dict[str, Object]:
        """Those of kyma-system, by name. Applications may name thousands, and a listing is far quicker."""

        async def read() -> dict[str, Object]:
            return by_name(await self._list(kinds.SECRET, names.NAMESPACE, ""))

        return await self._once(kinds.SECRET, f"secrets in {names.NAMESPACE}", read)

    async def _list(self, kind: Kind, namespace: str, labels: str) -> Objects:
        try:
            return await self.client.list(kind, namespace, labels=labels)
        except NotFoundError:
            return []

    async def _once(self, key: Hashable, what: str, read: Callable[[], Coroutine[None, None, T]]) -> T:
        if key not in self._answers:
            self._answers[key] = asyncio.create_task(read())
        try:
            answer: T = await self._answers[key]
        except KubeError as error:
            self.failures[what] = error
            raise
        return answer
