"""The catalog's routes."""

import asyncio
import base64
import hashlib
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib.resources import files
from weakref import WeakKeyDictionary

from aiohttp import web

from application_connector.catalog.records import SCHEMAS
from application_connector.catalog.snapshot import Query, ResponseBody, Snapshot

_MAX_QUERY_LENGTH = 2048
_MIN_GZIP_BYTES = 1024
_WRITE_TIMEOUT_SECONDS = 30
_MAX_WRITE_BYTES = 512 * 1024
_ACCEPTS_GZIP = re.compile(r"(^|,)\s*gzip\s*(,|$|;\s*q=(1|0\.0*[1-9]))", re.IGNORECASE)
_HEADERS = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-cache"}


class Routes:
    def __init__(self, current: Callable[[], Snapshot | None]) -> None:
        self._current = current
        self._compressed: WeakKeyDictionary[ResponseBody, asyncio.Task[bytes]] = WeakKeyDictionary()
        self._page = files(__package__).joinpath("page.html").read_text(encoding="utf-8")

    def add_to(self, app: web.Application) -> None:
        app.router.add_get("/", self._show_page)
        app.router.add_get("/api/v1/all", self._all)
        app.router.add_get("/api/v1/metas", self._metas)

    async def _show_page(self, _: web.Request) -> web.Response:
        inline = "; ".join(f"{element}-src {self._hash(element)}" for element in ("script", "style"))
        policy = f"default-src 'none'; connect-src 'self'; {inline}"
        headers = _HEADERS | {"Content-Security-Policy": policy}
        return web.Response(text=self._page, content_type="text/html", headers=headers)

    def _hash(self, element: str) -> str:
        source = self._page.partition(f"<{element}>")[2].partition(f"</{element}>")[0]
        return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"

    async def _all(self, request: web.Request) -> web.StreamResponse:
        if request.query_string:
            raise web.HTTPBadRequest(text="/api/v1/all takes no filter; use /api/v1/metas.\n")
        return await self._metas(request)

    async def _metas(self, request: web.Request) -> web.StreamResponse:
        query, snapshot = _parse(request), self._current()
        if snapshot is None:
            text = "The catalog has not read the Applications yet; try again in a moment.\n"
            raise web.HTTPServiceUnavailable(text=text, headers={"Retry-After": "1"})
        answer = snapshot.answer(query)
        # Weak, since it stands for the content, compressed or not.
        headers = _HEADERS | {"ETag": f'W/"{answer.etag}"', "Vary": "Accept-Encoding"}
        if any(tag.value in (answer.etag, "*") for tag in request.if_none_match or ()):
            return web.Response(status=304, headers=headers)

        headers["Content-Type"] = "application/jsonl"
        accepts_gzip = _ACCEPTS_GZIP.search(request.headers.get("Accept-Encoding", ""))
        if accepts_gzip and answer.size >= _MIN_GZIP_BYTES:
            body = await self._gzip(answer)
            return await _send(request, headers | {"Content-Encoding": "gzip"}, len(body), [body])
        return await _send(request, headers, answer.size, answer.chunks())

    async def _gzip(self, answer: ResponseBody) -> bytes:
        """Compresses each body once, in a thread, so that other requests are not blocked."""
        if answer not in self._compressed:
            self._compressed[answer] = asyncio.create_task(asyncio.to_thread(_compress, answer.chunks()))
        return await asyncio.shield(self._compressed[answer])


def _parse(request: web.Request) -> Query:
    if len(request.raw_path) > _MAX_QUERY_LENGTH:
        raise web.HTTPRequestURITooLong(text=f"A query may have {_MAX_QUERY_LENGTH} characters at most.\n")
    filters = dict(request.query)
    if len(filters) != len(request.query) or not filters.keys() <= set(Query._fields):
        raise web.HTTPBadRequest(
            text=f"The filters are {', '.join(Query._fields)}; give each at most once.\n"
        )
    if filters.get("schema", "") not in ("", *SCHEMAS):
        raise web.HTTPBadRequest(text=f"The filter schema is one of {', '.join(SCHEMAS)}.\n")
    return Query(**filters)


async def _send(
    request: web.Request, headers: dict[str, str], size: int, chunks: Iterable[bytes]
) -> web.StreamResponse:
    response = web.StreamResponse(headers=headers)
    response.content_length = size
    with suppress(ConnectionError):
        await response.prepare(request)
        try:
            for chunk in () if request.method == "HEAD" else _bounded(chunks):
                async with asyncio.timeout(_WRITE_TIMEOUT_SECONDS):
                    await response.write(chunk)
        except TimeoutError:
            if request.transport:
                request.transport.abort()
    return response


def _bounded(chunks: Iterable[bytes]) -> Iterator[memoryview]:
    """Caps each write, since what a slow client has not read is buffered and must drain in time."""
    for chunk in chunks:
        for start in range(0, len(chunk), _MAX_WRITE_BYTES):
            yield memoryview(chunk)[start : start + _MAX_WRITE_BYTES]


def _compress(chunks: Iterable[bytes]) -> bytes:
    compressor = zlib.compressobj(level=4, wbits=16 + zlib.MAX_WBITS)
    return b"".join([*map(compressor.compress, chunks), compressor.flush()])
