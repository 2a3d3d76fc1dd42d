import asyncio
import random
import socket

import pytest
from aiohttp import web

from application_connector.catalog import web as catalog_web
from application_connector.catalog.snapshot import Query, Snapshot
from application_connector.runtime.serving import listening
from application_connector.sandbox.workspace import LOOPBACK, free_port
from tests.harness.catalog import offering, service, snapshot_of
from tests.harness.waiting import TIMEOUT


@pytest.mark.parametrize("encoding", ["gzip", "identity"])
async def test_a_client_that_takes_nothing_costs_one_chunk_and_is_dropped(encoding, monkeypatch):
    """The time limit is for one write, so a write of the whole body would also cut off a steady reader."""
    monkeypatch.setattr(catalog_web, "_WRITE_TIMEOUT_SECONDS", 0.2)
    noise = random.Random(0).randbytes(2**21).hex()
    snapshot = snapshot_of(offering("erp", service("s", description=noise)))
    buffered = asyncio.get_running_loop().create_future()

    @web.middleware
    async def observe(request, handler):
        transport, abort = request.transport, request.transport.abort
        transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
        transport.abort = lambda: (buffered.set_result(transport.get_write_buffer_size()), abort())
        return await handler(request)

    app, port = web.Application(middlewares=[observe]), free_port()
    catalog_web.Routes(lambda: snapshot).add_to(app)
    async with listening(app, f"{LOOPBACK}:{port}"), asyncio.timeout(TIMEOUT):
        with socket.create_connection((LOOPBACK, port)) as client:
            client.sendall(f"GET /api/v1/all HTTP/1.0\r\nAccept-Encoding: {encoding}\r\n\r\n".encode())
            assert await buffered < 2**20


def test_a_replaced_snapshot_lets_go_of_its_copy_and_is_still_read_whole():
    old = snapshot_of(*(offering(f"a{n}", service("s", description="x" * 500_000)) for n in range(3)))
    answer = old.answer(Query())
    whole, reader = b"".join(answer.chunks()), answer.chunks()
    first = next(reader)
    assert len(answer.chunk_cache) == 3

    Snapshot({}, old)
    assert first + b"".join(reader) == whole
    assert not answer.chunk_cache
