"""Where a system sends its events, and a curl command that does so."""

import json
import re
import shlex
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from application_connector.commands.client import folder as client_folder
from application_connector.errors import ExplainedError

_ADDRESS = r"(?P<host>(?:[\w-]{1,63}\.)*[\w-]{1,63}\.?|\[[0-9a-fA-F:.]+\])(?::(?P<port>\d{1,5}))?"
_HTTPS = 443


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        found = re.fullmatch(_ADDRESS, text, re.ASCII)
        if not (found and 0 < (port := int(found["port"] or _HTTPS)) < 2**16):
            raise ExplainedError(f"{text[:80]!r} is not HOST:PORT; pass one such as 127.0.0.1:8443.")
        return cls(found["host"].strip("[]"), port)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


@dataclass(frozen=True)
class EventsURL:
    address: Address
    path: str

    @classmethod
    def parse(cls, text: str, origin: str) -> Self:
        found = re.fullmatch(rf"https://({_ADDRESS})(?P<path>/[\w.-]+(/v[12])?/events)/?", text, re.ASCII)
        if not found:
            raise ExplainedError(
                f"{origin} is not an events URL; it must be like https://gateway.example.com/erp/events."
            )
        return cls(Address.parse(found[1]), found["path"])

    @property
    def application(self) -> str:
        return self.path.split("/")[1]

    @property
    def authority(self) -> str:
        return str(self.address).removesuffix(f":{_HTTPS}")

    def __str__(self) -> str:
        return f"https://{self.authority}{self.path}"


def curl_command(url: EventsURL, folder: Path, connect_to: Address | None, *, has_ca: bool) -> str:
    """For a POSIX shell. It sends one CloudEvent."""
    event = {
        "specversion": "1.0",
        "id": str(uuid.uuid4()),
        "source": url.application,
        "type": "connection.tested.v1",
        "datacontenttype": "application/json",
        "data": {"hello": "world"},
    }
    # To curl, a colon in --cert starts a password.
    certificate = re.sub(r"([\\:])", r"\\\1", str(folder / client_folder.CERTIFICATE))
    words = ["curl", "-sSi", "--fail", "--cert", certificate, "--key", str(folder / client_folder.KEY)]
    if has_ca:
        words += ["--cacert", str(folder / client_folder.SERVER_CA)]
    if connect_to:
        words += ["--connect-to", f"{url.address}:{connect_to}", "--noproxy", "*"]
    words += ["-H", "Content-Type: application/cloudevents+json", "-d", json.dumps(event), str(url)]
    return shlex.join(words)
