"""A TLS relay on loopback in front of the test's own API server, which breaks what passes through it.

with Relay(cluster) as relay:
    operator.start(server=relay.url)
    with relay.answer(429, lambda request: request.is_write, headers={"Retry-After": "1"}):
        ...
"""

import asyncio
import json
import ssl
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field

import aiohttp
from aiohttp import web

from application_connector.sandbox.workspace import LOOPBACK, free_port

_REQUEST_HEADERS = ("Accept", "Authorization", "Content-Type", "User-Agent")
_RESPONSE_HEADERS = ("Content-Type", "Retry-After")


def everything(request):
    return True


@dataclass(eq=False)
class Exchange:
    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str] = field(repr=False)
    body: bytes = field(repr=False)
    at: float = field(default_factory=time.monotonic)
    status: int | None = None
    """None until there is an answer, from the server or from a rule."""
    answered_at: float | None = None

    @property
    def is_watch(self):
        return self.query.get("watch") == "true"

    @property
    def is_write(self):
        """Also one of the Lease, but no dry run."""
        return self.method != "GET" and "dryRun" not in self.query

    @property
    def is_lease(self):
        return "/leases" in self.path


class Rule:
    """In force from its creation until `remove`, the end of its `with`, or its last of `times` hits."""

    def __init__(self, action, when, times):
        self.action, self._when, self._times = action, when, times
        self.hits = []

    def claims(self, exchange):
        if (self._times is not None and len(self.hits) >= self._times) or not self._when(exchange):
            return False
        self.hits.append(exchange)
        return True

    def remove(self):
        self._times = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.remove()


class Relay:
    """Each `when` is a predicate on an Exchange. Of the rules that match a request, the oldest wins."""

    def __init__(self, cluster):
        self._plane = cluster.plane
        self._port = free_port()
        self.url = f"https://{LOOPBACK}:{self._port}"
        self.requests = []
        """Every Exchange so far, in order of arrival. Times are `time.monotonic()`."""
        self._rules, self._hooks, self._failures = [], [], []
        self._watches, self._silenced = {}, set()

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="relay", daemon=True)
        self._thread.start()
        self._call(self._start())
        return self

    def __exit__(self, *_):
        self._call(self._stop())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        if self._failures:
            raise self._failures[0]

    def stall(self, when=everything, *, times=None):
        """New requests are neither passed on nor answered, not even after the rule has ended."""
        return _add(self._rules, _hang, when, times)

    def drop(self, when=everything, *, times=None):
        """New requests lose their connection, and are not passed on."""
        return _add(self._rules, _hang_up, when, times)

    def answer(self, status, when=everything, *, headers=None, message="refused by the relay", times=None):
        """New requests get this status, and are not passed on."""

        async def refuse(request, exchange):
            exchange.status, exchange.answered_at = status, time.monotonic()
            return web.json_response(_failure(status, message), status=status, headers=headers)

        return _add(self._rules, refuse, when, times)

    def after_write(self, hook, when=everything, *, times=None):
        """Calls `hook(exchange)` in a thread, once the server has answered and before the client hears."""
        return _add(self._hooks, hook, lambda exchange: exchange.is_write and when(exchange), times)

    def watches(self, when=everything):
        """Those that are open and not silenced."""
        return [each for each in list(self._watches) if each not in self._silenced and when(each)]

    def silence_watches(self, when=everything):
        """The watches that are open now stay open, and pass nothing on, not even their end."""
        found = self.watches(when)
        self._silenced.update(found)
        return found

    def expire_watches(self, when=everything, *, code=410):
        """Ends the open watches, silenced ones too, as the server does when its history is gone."""
        event = {"type": "ERROR", "object": _failure(code, "ended by the relay")}

        async def expire():
            found = [each for each in self._watches if when(each)]
            for exchange in found:
                self._silenced.add(exchange)
                if stream := self._watches.pop(exchange, None):
                    request, response = stream
                    with suppress(ConnectionError):
                        await response.write_eof(json.dumps(event).encode() + b"\n")
                    # The handler still waits for the server, so this connection can serve nothing more.
                    if request.transport:
                        request.transport.close()
            return found

        return self._call(expire())

    def _call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(30)

    async def _start(self):
        trust = ssl.create_default_context(cafile=self._plane.ca_file)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=trust), timeout=aiohttp.ClientTimeout()
        )
        identity = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        identity.load_cert_chain(self._plane.certificate_file, self._plane.key_file)
        server = web.Server(self._handle, handler_cancellation=True, access_log=None)
        self._runner = web.ServerRunner(server, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, LOOPBACK, self._port, ssl_context=identity).start()

    async def _stop(self):
        await self._runner.cleanup()
        await self._session.close()
        await self._loop.shutdown_default_executor()

    async def _handle(self, request):
        headers = {name: request.headers[name] for name in _REQUEST_HEADERS if name in request.headers}
        body = await request.content.read()
        exchange = Exchange(request.method, request.path, dict(request.query), headers, body)
        self.requests.append(exchange)
        rule = next((rule for rule in list(self._rules) if rule.claims(exchange)), None)
        try:
            return await (rule.action if rule else self._pass_on)(request, exchange)
        except (aiohttp.ClientError, ConnectionError):
            return await _hang_up(request, exchange)

    async def _pass_on(self, request, exchange):
        url = self._plane.url + request.raw_path
        async with self._session.request(
            exchange.method, url, headers=exchange.headers, data=exchange.body or None
        ) as answer:
            exchange.status, exchange.answered_at = answer.status, time.monotonic()
            headers = {name: answer.headers[name] for name in _RESPONSE_HEADERS if name in answer.headers}
            if exchange.is_watch and answer.status == 200:
                return await self._stream(request, exchange, answer, web.StreamResponse(headers=headers))
            body = await answer.read()
        for rule in list(self._hooks):
            if rule.claims(exchange):
                await asyncio.to_thread(self._run_hook, rule.action, exchange)
        return web.Response(status=answer.status, headers=headers, body=body)

    def _run_hook(self, hook, exchange):
        try:
            hook(exchange)
        except Exception as error:
            self._failures.append(error)

    async def _stream(self, request, exchange, answer, response):
        response.force_close()
        await response.prepare(request)
        self._watches[exchange] = request, response
        try:
            rest = b""
            async for chunk in answer.content.iter_any():
                # Whole events only, so that one of ours never lands inside another.
                events, newline, rest = (rest + chunk).rpartition(b"\n")
                if newline and exchange not in self._silenced:
                    await response.write(events + newline)
            if exchange in self._silenced:
                await _hang(request, exchange)
            return response
        finally:
            self._watches.pop(exchange, None)


def _add(rules, action, when, times):
    rules.append(rule := Rule(action, when, times))
    return rule


async def _hang(request, exchange):
    await asyncio.Event().wait()


async def _hang_up(request, exchange):
    if request.transport:
        request.transport.abort()
    return web.Response()


def _failure(code, message):
    return {"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": code, "message": message}
