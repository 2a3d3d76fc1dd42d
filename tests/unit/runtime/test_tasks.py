import asyncio

import pytest

from application_connector.runtime.loop import gather_all


async def test_an_error_is_raised_only_after_the_other_work_has_finished():
    finished = []

    async def fail():
        raise KeyError

    async def finish_later():
        for _ in range(10):
            await asyncio.sleep(0)
        finished.append(True)

    with pytest.raises(KeyError):
        await gather_all([fail(), finish_later()])
    assert finished == [True]
