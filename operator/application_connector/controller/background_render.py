"""Lets helm run on after a pass, so that a helm that hangs holds up no revocation."""

import asyncio

from application_connector.api.spec import Spec
from application_connector.kube.objects import Object
from application_connector.render.context import RenderContext
from application_connector.render.renderer import Renderer

_WAIT_SECONDS = 1


class StillRenderingError(Exception):
    """The next pass picks up the result."""


class BackgroundRenderer(Renderer):
    _running: tuple[tuple[Spec, RenderContext], asyncio.Task[list[Object]]] | None = None

    async def render(self, spec: Spec, context: RenderContext) -> list[Object]:
        if self._running is None or self._running[0] != (spec, context):
            await self.stop()
            self._running = (spec, context), asyncio.create_task(super().render(spec, context))
        task = self._running[1]
        await asyncio.wait([task], timeout=_WAIT_SECONDS)
        if not task.done():
            raise StillRenderingError
        self._running = None
        return task.result()

    async def stop(self) -> None:
        if self._running:
            task, self._running = self._running[1], None
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)
