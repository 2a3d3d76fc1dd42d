"""Work that a first install needs, done early. It only fills caches, so its failures do not matter."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime

from application_connector import refs
from application_connector.api.spec import parse_spec
from application_connector.errors import ExplainedError
from application_connector.kube.objects import Object, Ref
from application_connector.lifecycle.facts import gather_facts, or_unknown
from application_connector.lifecycle.inventory import Inventory
from application_connector.lifecycle.reconcile.decide import decide_state
from application_connector.lifecycle.reconcile.tools import Tools


async def watch_ahead(tools: Tools) -> None:
    await gather_facts(tools.cache)
    await or_unknown(tools.read(refs.GATEWAY))


@asynccontextmanager
async def rendering_ahead(tools: Tools, resource: Object, inventory: Inventory) -> AsyncIterator[None]:
    """Lets helm run beside the first writes. With nothing installed, no Secret bears on what it renders."""

    async def nothing(_: Ref) -> None:
        return None

    async def render() -> None:
        with suppress(ExplainedError):
            spec, facts = parse_spec(resource.get("spec")), await gather_facts(tools.cache)
            await decide_state(spec, facts, inventory.state, nothing, tools.renderer, datetime.now(UTC))

    if inventory.objects or inventory.state.needs_discovery:
        yield
        return
    rendering = asyncio.create_task(render())
    try:
        yield
    finally:
        rendering.cancel()
        await asyncio.wait([rendering])
