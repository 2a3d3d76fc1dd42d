"""What a kubeconfig can point at, all on loopback: servers, proxies and an OIDC issuer.

Each server passes requests on to the one real API server. Unlike a Relay, it asks for a client certificate.
"""

import asyncio
import base64
import json
import ssl
import threading
from contextlib import suppress

import aiohttp
from aiohttp import web

from application_connector.kube import kinds
from application_connector.pki import issuing
from application_connector.sandbox.workspace import LOOPBACK, free_port
from tests.harness.waiting import eventually

HIDDEN_HOST = "api.test"
"""Only the proxies know where it is."""
PROXY_LOGIN, WIDE_LOGIN = "me:confidential", "jörg:5€"


def encoded(text):
    return base64.b64encode(text.encode()).decode()


class Scene:
    """The servers `a`, `b`, `plain` and `named`, and the users `alice` and `bob`, who may impersonate."""

    def __init__(self, cluster):
        self._plane = cluster.plane
        self.ca = issuing.issue(common_name="ca", is_ca=True)
        names = ("a", "b", "plain", "named", "issuer", "http", "socks", "ssh")
        self.ports = {name: free_port() for name in names}
        self.tokens, self.pairs = {}, {}
        for name in ("alice", "bob"):
            cluster.apply(kinds.SERVICE_ACCOUNT.named(name, "default").new())
            cluster.apply(
                kinds.CLUSTER_ROLE_BINDING.named(name).new(
                    roleRef={"kind": "ClusterRole", "name": "cluster-admin"},
                    subjects=[{"kind": "ServiceAccount", "name": name, "namespace": "default"}],
                )
            )
            self.tokens[name] = self._plane.service_account_token(name, "default")
            self.pairs[name] = issuing.issue([LOOPBACK], common_name=name, signer=self.ca)
        self.forget()

    def forget(self):
        self._answered, self._audit_mark = [], self._plane.audit_log.stat().st_size
        self.paths, self._tunnels = [], {}
        self.revoked = set()
        """Names of client certificates that get 401."""
        self.refresh_token = "first"

    def url(self, name, host=LOOPBACK):
        scheme = {"plain": "http", "http": "http", "socks": "socks5"}.get(name, "https")
        return f"{scheme}://{host}:{self.ports[name]}"

    def seen(self):
        """Each request that the API server has let in, as `SERVER USER[ as WHOM][ through PROXY]`."""
        return [
            f"{server} {eventually(lambda: self._audited(audit_id))}{route}"  # noqa: B023
            for server, audit_id, route in list(self._answered)
        ]

    def _audited(self, audit_id):
        with self._plane.audit_log.open("rb") as log:
            log.seek(self._audit_mark)
            entries = [json.loads(line) for line in log if audit_id.encode() in line and line.endswith(b"\n")]
        entry = [each for each in entries if each["stage"] != "RequestReceived"][0]  # noqa: RUF015
        words = [entry["user"]["username"].rpartition(":")[2]]
        if whom := entry.get("impersonatedUser"):
            words += ["as", whom["username"], *filter(None, [whom.get("uid")])]
            words += [group for group in whom["groups"] if group != "system:authenticated"]
            words += [f"{key}={','.join(values)}" for key, values in whom.get("extra", {}).items()]
        return " ".join(words)

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="scene", daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result(30)
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result(30)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        trust = ssl.create_default_context(cafile=self._plane.ca_file)
        self._session = aiohttp.ClientSession(connector=aiohttp.TCPConnector(ssl=trust))
        self._runner = web.ServerRunner(
            web.Server(self._handle, handler_cancellation=True, access_log=None), shutdown_timeout=0.05
        )
        await self._runner.setup()
        usual, named = self._tls(LOOPBACK, HIDDEN_HOST), self._tls("named.test")
        for name, tls in {"a": usual, "b": usual, "issuer": usual, "named": named, "plain": None}.items():
            await web.TCPSite(self._runner, LOOPBACK, self.ports[name], ssl_context=tls).start()
        self._proxies = [
            await asyncio.start_server(self._http_proxy, LOOPBACK, self.ports["http"]),
            await asyncio.start_server(self._socks_proxy, LOOPBACK, self.ports["socks"]),
            await asyncio.start_server(self._ssh, LOOPBACK, self.ports["ssh"]),
        ]

    async def _stop(self):
        for proxy in self._proxies:
            proxy.close()
        await self._runner.cleanup()
        await self._session.close()
        if others := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(others, timeout=5)

    def _tls(self, *hosts):
        pair = issuing.issue(hosts, common_name="server", signer=self.ca)
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cadata=self.ca.certificate_pem)
        context.load_cert_chain(self._plane.workspace.write("scene.pem", pair.certificate_pem + pair.key_pem))
        context.verify_mode = ssl.CERT_OPTIONAL
        return context

    async def _handle(self, request):
        port = request.get_extra_info("sockname")[1]
        server = next(name for name in self.ports if self.ports[name] == port)
        if server == "issuer":
            return await self._issue(request)
        route = self._tunnels.get(request.get_extra_info("peername"), "")
        passed = ("Impersonate-", "Accept", "Content-Type")
        headers = [(name, value) for name, value in request.headers.items() if name.startswith(passed)]
        headers += [("Authorization", each) for each in [self._authorization(server, request)] if each]
        if request.path.startswith("/prefix/"):
            server += "/prefix"
        url = self._plane.url + request.raw_path.removeprefix("/prefix")
        body = await request.read() or None
        async with self._session.request(request.method, url, headers=headers, data=body) as answer:
            if answer.status != 401:
                self._answered.append((server, answer.headers["Audit-Id"], route))
                self.paths.append(request.raw_path)
            response = web.StreamResponse(status=answer.status, headers={"Content-Type": answer.content_type})
            await response.prepare(request)
            async for chunk in answer.content.iter_any():
                await response.write(chunk)
            return response

    def _authorization(self, server, request):
        """The API server takes only tokens, so a certificate or a password is exchanged for one."""
        header = request.headers.get("Authorization")
        name = {f"Basic {encoded(f'{name}:pass:wörd')}": name for name in self.tokens}.get(header)
        if certificate := request.get_extra_info("peercert"):
            name = certificate["subject"][0][0][1]
        elif server == "plain" and not header:
            name = "bob"  # As `kubectl proxy` would.
        return f"Bearer {self.tokens[name]}" if name and name not in self.revoked else header

    async def _issue(self, request):
        """A refresh token is good once, and the client's name must be in the form."""
        if request.path == "/.well-known/openid-configuration":
            return web.json_response({"token_endpoint": f"{self.url('issuer')}/token"})
        form = await request.post()
        if (form.get("client_id"), form["refresh_token"]) != ("cli", self.refresh_token):
            return web.json_response({"error": "invalid_grant"}, status=400)
        self.refresh_token = "second"
        tokens = {"access_token": "unused", "id_token": self.tokens["bob"], "refresh_token": "second"}
        return web.json_response(tokens)

    async def _http_proxy(self, reader, writer):
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        if "Proxy-Authorization" in head and not {*map(encoded, (PROXY_LOGIN, WIDE_LOGIN))} & {*head.split()}:
            writer.write(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")
            writer.close()
            return
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        name = "http with a login" if "Proxy-Authorization" in head else "http"
        await self._tunnel(name, int(head.split()[1].rpartition(":")[2]), reader, writer)

    async def _socks_proxy(self, reader, writer):
        await reader.readexactly((await reader.readexactly(2))[1])
        writer.write(b"\x05\x00")
        request = await reader.readexactly(5 + len(HIDDEN_HOST) + 2)
        assert request[5:-2].decode() == HIDDEN_HOST
        writer.write(b"\x05\x00\x00\x01" + bytes(6))
        await self._tunnel("socks", int.from_bytes(request[-2:]), reader, writer)

    async def _ssh(self, reader, writer):
        """What a proxy's URL with the wrong port may lead to."""
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"SSH-2.0-OpenSSH\r\n\r\n")
        writer.close()

    async def _tunnel(self, name, port, reader, writer):
        async def copy(source, sink):
            with suppress(ConnectionError):
                while data := await source.read(65536):
                    sink.write(data)
            sink.close()

        assert port in self.ports.values()
        far_reader, far_writer = await asyncio.open_connection(LOOPBACK, port)
        self._tunnels[far_writer.get_extra_info("sockname")] = f" through {name}"
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))
