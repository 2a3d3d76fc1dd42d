"""Puts credentials on requests."""

import ssl
from collections.abc import Awaitable, Callable
from typing import Protocol

import aiohttp

from application_connector.kube.rest_config import Headers


class Access(Protocol):
    """Which server to ask, and as whom. Credentials is the usual implementation."""

    server: str
    server_name: str | None
    proxy: str | None
    tls: ssl.SSLContext
    request_headers: Headers

    async def authorization(self, *, refused: str | None = None) -> str | None: ...


async def send_authenticated(
    credentials: Access, send: Callable[[str | None], Awaitable[aiohttp.ClientResponse]]
) -> aiohttp.ClientResponse:
    """After a 401 it sends once more, if there is a new token or a new client certificate."""
    authorization = await credentials.authorization()
    tls = credentials.tls
    response = await send(authorization)
    if response.status != 401:
        return response
    await response.read()  # Frees the connection, and is done before the request's time is up.
    is_stale = credentials.tls is not tls
    renewed = await credentials.authorization(refused=None if is_stale else authorization or "")
    if (renewed and renewed != authorization) or credentials.tls is not tls:
        return await send(renewed)
    return response


async def authenticate(
    credentials: Access, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """A middleware, for requests that a library makes."""

    def send_with(authorization: str | None) -> Awaitable[aiohttp.ClientResponse]:
        request.headers.popall("Authorization", None)
        if authorization:
            request.headers["Authorization"] = authorization
        return send(request)

    return await send_authenticated(credentials, send_with)


async def identify(
    credentials: Access, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """A middleware: the server's name, our client certificate, and whom we impersonate."""
    request.server_hostname = credentials.server_name
    # aiohttp pools connections by this, so a new client certificate gets a new one. It has no setter.
    request._ssl = credentials.tls
    request.headers.update(credentials.request_headers)
    return await send(request)
