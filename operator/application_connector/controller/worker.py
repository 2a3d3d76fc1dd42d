"""The one loop that runs the module's passes, and measures them."""

import time
from collections.abc import Awaitable, Callable

from application_connector.controller.metrics import Metrics
from application_connector.runtime.loop import Loop, Result
from application_connector.runtime.settings import Settings


class Worker:
    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        self._metrics = metrics
        self._loop = Loop(settings.resync_seconds, settings.retry_seconds)
        self.wake = self._loop.wake

    @property
    def busy_since(self) -> float | None:
        return self._loop.busy_since

    async def run(self, reconcile: Callable[[], Awaitable[Result]]) -> None:
        async def measured() -> Result:
            started = time.monotonic()
            try:
                result = await reconcile()
            except Exception:
                self._metrics.record_pass(None, time.monotonic() - started)
                raise
            self._metrics.record_pass(result, time.monotonic() - started)
            return result

        await self._loop.run(measured)
