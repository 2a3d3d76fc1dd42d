"""HTTP sessions, direct or through a proxy."""

import base64
import socket
import ssl
from functools import partial

import aiohttp
from yarl import URL

from application_connector.kube.proxies import SOCKS_SCHEMES
from application_connector.kube.socks import SocksConnector


def new_session(
    proxy: str | None, tls: ssl.SSLContext, user_agent: str, *middlewares: aiohttp.ClientMiddlewareType
) -> aiohttp.ClientSession:
    session = partial(aiohttp.ClientSession, headers={"User-Agent": user_agent})
    url = URL(proxy) if proxy else None
    if url and url.scheme in SOCKS_SCHEMES:
        return session(connector=SocksConnector(url), middlewares=middlewares)
    if url and (url.user or url.password):
        # Left in the URL, the login would be quoted in aiohttp's errors, and be sent in Latin-1.
        login = base64.b64encode(f"{url.user or ''}:{url.password or ''}".encode()).decode()
        middlewares += (partial(_log_in_at_proxy, f"Basic {login}"),)
    connector = aiohttp.TCPConnector(limit=0, ssl=tls, socket_factory=_keepalive_socket)
    return session(connector=connector, proxy=url and url.origin(), middlewares=middlewares)


async def _log_in_at_proxy(
    authorization: str, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    header = {"Proxy-Authorization": authorization}
    if request.is_ssl():
        request.update_proxy(request.proxy, None, header)  # Sent with CONNECT, and not to the server.
    else:
        request.headers.update(header)
    return await send(request)


def _keepalive_socket(address: aiohttp.AddrInfoType) -> socket.socket:
    """Keep-alive finds a server that is gone within a minute, and keeps a quiet watch in a NAT's table."""
    connection = socket.socket(*address[:3])
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in {"TCP_KEEPIDLE": 30, "TCP_KEEPINTVL": 10, "TCP_KEEPCNT": 3}.items():
        if hasattr(socket, name):  # macOS lacks the first.
            connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
    return connection
