"""Chooses the proxy for a server, by the rules of Go and kubectl. Python's own differ on NO_PROXY."""

import ipaddress
from collections.abc import Mapping
from contextlib import suppress

from yarl import URL

from application_connector.kube.errors import CredentialsError

SOCKS_SCHEMES = ("socks5", "socks5h")


def proxy_from_environment(server: str, environment: Mapping[str, str]) -> str | None:
    url = URL(server)
    upper = f"{url.scheme.upper()}_PROXY"
    variable = upper if environment.get(upper) else upper.lower()
    proxy = environment.get(variable)
    if not proxy or _is_exempt(url, environment.get("NO_PROXY") or environment.get("no_proxy", "")):
        return None
    return checked_proxy(proxy if "://" in proxy else f"http://{proxy}", variable)


def checked_proxy(proxy: str, setting: str) -> str:
    with suppress(ValueError):
        url = URL(proxy)
        if url.scheme in ("http", "https", *SOCKS_SCHEMES) and url.host:
            return proxy
    # Not quoted, since it may hold a password.
    raise CredentialsError(f"{setting} is no http, https or socks5 URL; write it like http://proxy:3128.")


def _is_exempt(url: URL, no_proxy: str) -> bool:
    host = url.raw_host or ""
    address = _address(host)
    if host == "localhost" or (address and address.is_loopback):
        return True
    entries = filter(None, (entry.strip() for entry in no_proxy.lower().split(",")))
    return any(_matches(entry, host, url.port) for entry in entries)


def _matches(entry: str, host: str, port: int | None) -> bool:
    if entry == "*":
        return True
    address = _address(host)
    if "." not in entry.partition("/")[2]:  # Go takes no netmask in place of a prefix length.
        with suppress(ValueError):
            network = ipaddress.ip_network(entry, strict=False)
            return address is not None and address in network
    name, _, wanted_port = entry.rpartition(":") if ":" in entry else (entry, "", "")
    if not name or wanted_port not in ("", str(port)):
        return False
    if address:
        return address == _address(name.strip("[]"))
    with suppress(UnicodeError):
        name = ".".join(label.encode("idna").decode() for label in name.split("."))
    if name.startswith((".", "*.")):
        return host.endswith(name.removeprefix("*"))
    return host == name or host.endswith(f".{name}")


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
