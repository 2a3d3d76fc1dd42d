"""What the process asks for, shows and says."""

import asyncio

from application_connector.controller.metrics import Metrics
from application_connector.controller.worker import Worker
from application_connector.errors import ExplainedError
from application_connector.runtime.settings import Settings


async def test_the_worker_stops_even_if_a_pass_turns_its_cancellation_into_an_error():
    passes = []

    async def reconcile():
        passes.append(1)
        if len(passes) > 1:
            raise asyncio.CancelledError
        try:
            asyncio.current_task().cancel()
            await asyncio.sleep(0)
        finally:
            raise ExplainedError("The Lease has run out.")

    await asyncio.wait([asyncio.create_task(Worker(Settings(), Metrics()).run(reconcile))])
    assert len(passes) == 1
