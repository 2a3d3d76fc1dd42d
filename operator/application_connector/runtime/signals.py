"""An orderly end for a process."""

import asyncio
import signal
from collections.abc import Coroutine


async def until_terminated(work: Coroutine[None, None, None]) -> None:
    """SIGTERM or SIGINT cancels the work, and this returns once it has cleaned up."""
    task = asyncio.create_task(work)
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    await asyncio.wait([task])
    if not task.cancelled():
        task.result()
