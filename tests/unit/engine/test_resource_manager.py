"""The engine against the real server's field management, with no operator."""

import asyncio

from application_connector.engine import resource_manager
from application_connector.engine.changeset import Action
from application_connector.engine.ownership import Owner
from application_connector.engine.resource_manager import ResourceManager
from application_connector.kube.client import Client
from application_connector.kube.errors import UnreachableError
from application_connector.kube.objects import Kind


async def test_reads_that_stall_do_not_wait_for_each_other(monkeypatch):
    monkeypatch.setattr(resource_manager, "_SLOW_READS_SECONDS", 0.01)
    refs = [Kind("example.com", f"Kind{k}").named(name) for k in range(6) for name in "ab"]
    asked, all_asked = [], asyncio.Event()

    async def read(ref):
        asked.append(ref)
        if len(asked) == len(refs):
            all_asked.set()
        await all_asked.wait()
        raise UnreachableError("timed out")

    async with asyncio.timeout(5):
        deleted = await ResourceManager(Client(None), read, Owner("keeper")).delete_all(refs)
    assert [(entry.ref, entry.action) for entry in deleted] == [(ref, Action.FAILED) for ref in refs]
    assert sorted(asked) == refs
