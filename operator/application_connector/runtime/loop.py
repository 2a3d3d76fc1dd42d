"""The reconcile loop. It runs one pass at a time, and merges the triggers that arrive meanwhile."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from application_connector.errors import ExplainedError

logger = logging.getLogger(__name__)

_FIRST_RETRY = 0.1
T = TypeVar("T")


@dataclass(frozen=True)
class Result:
    """When to run the next pass, unless a trigger comes first."""

    needs_retry: bool = False
    requeue_after: float | None = None


class Loop:
    def __init__(self, resync_seconds: float, retry_seconds: float) -> None:
        self._resync_seconds, self._retry_seconds = resync_seconds, retry_seconds
        self._dirty = asyncio.Event()
        self.busy_since: float | None = None

    def wake(self) -> None:
        self._dirty.set()

    async def run(self, run_pass: Callable[[], Awaitable[Result]]) -> None:
        """Runs until cancelled. A failed pass is retried with exponential backoff."""
        retry_in = _FIRST_RETRY
        while True:
            self._dirty.clear()
            result = await self._attempt(run_pass)
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError  # The pass turned its cancellation into another error.
            pause = self._resync_seconds
            if result.requeue_after is not None:
                pause = min(pause, max(result.requeue_after, _FIRST_RETRY))
            if result.needs_retry:
                pause, retry_in = min(pause, retry_in), min(retry_in * 2, self._retry_seconds)
            else:
                retry_in = _FIRST_RETRY
            with suppress(TimeoutError):
                async with asyncio.timeout(pause):
                    await self._dirty.wait()

    async def _attempt(self, run_pass: Callable[[], Awaitable[Result]]) -> Result:
        self.busy_since = time.monotonic()
        try:
            return await run_pass()
        except ExplainedError as error:
            logger.warning("The pass failed: %s", error)
        except Exception:
            logger.exception("The pass failed")
        finally:
            self.busy_since = None
        return Result(needs_retry=True)


async def gather_all(work: Iterable[Awaitable[T]]) -> list[T]:
    """Like `asyncio.gather`, but lets all of them finish before it raises the first error."""
    tasks = [asyncio.ensure_future(each) for each in work]
    await asyncio.gather(*tasks, return_exceptions=True)
    return [task.result() for task in tasks]
