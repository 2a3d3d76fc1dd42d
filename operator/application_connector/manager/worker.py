"""The one loop that runs passes: never two at once, and any number of triggers merge into the next."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from application_connector.errors import ExplainedError
from application_connector.lifecycle.reconciler import PassResult
from application_connector.manager.metrics import Metrics
from application_connector.manager.settings import Settings

logger = logging.getLogger(__name__)

_FIRST_RETRY = 0.1


class Worker:
    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        self._settings, self._metrics = settings, metrics
        self._dirty = asyncio.Event()
        self.busy_since: float | None = None

    def wake(self) -> None:
        self._dirty.set()

    async def run(self, reconcile: Callable[[], Awaitable[PassResult]]) -> None:
        retry_in = _FIRST_RETRY
        while True:
            self._dirty.clear()
            result = await self._run_pass(reconcile)
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError  # The pass has met another error on its way out.
            pause = self._settings.resync_seconds
            if result.recheck_in is not None:
                pause = min(pause, max(result.recheck_in, _FIRST_RETRY))
            if result.needs_retry:
                pause, retry_in = min(pause, retry_in), min(retry_in * 2, self._settings.retry_seconds)
            else:
                retry_in = _FIRST_RETRY
            with suppress(TimeoutError):
                async with asyncio.timeout(pause):
                    await self._dirty.wait()

    async def _run_pass(self, reconcile: Callable[[], Awaitable[PassResult]]) -> PassResult:
        self.busy_since = started = time.monotonic()
        result = None
        try:
            result = await reconcile()
        except ExplainedError as error:
            logger.warning("The pass failed: %s", error)
        except Exception:
            logger.exception("The pass failed")
        finally:
            self.busy_since = None
        self._metrics.record_pass(result, time.monotonic() - started)
        return result or PassResult(needs_retry=True)
