"""Work that a first install needs, done early. It only fills caches, so its failures do not matter."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime

from application_connector.api.spec import parse_spec
from application_connector.errors import ExplainedError
from application_connector.kube.objects import Object, Ref
from application_connector.lifecycle import refs
from application_connector.lifecycle.blueprint import draw_blueprint
from application_connector.lifecycle.facts import gather_facts, or_unknown
from application_connector.lifecycle.record import Record
from application_connector.lifecycle.tools import Tools


async def watch_ahead(tools: Tools) -> None:
    await gather_facts(tools.cache)
    await or_unknown(tools.read(refs.GATEWAY))


@asynccontextmanager
async def rendering_ahead(tools: Tools, resource: Object, record: Record) -> AsyncIterator[None]:
    """Lets helm run beside the first writes. With nothing installed, no Secret bears on what it renders."""

    async def nothing(_: Ref) -> None:
        return None

    async def render() -> None:
        with suppress(ExplainedError):
            spec, facts = parse_spec(resource.get("spec")), await gather_facts(tools.cache)
            await draw_blueprint(spec, facts, record.memory, nothing, tools.renderer, datetime.now(UTC))

    if record.objects or record.memory.needs_survey:
        yield
        return
    rendering = asyncio.create_task(render())
    try:
        yield
    finally:
        rendering.cancel()
        await asyncio.wait([rendering])
