"""The connection settings from a kubeconfig or a pod's ServiceAccount, like client-go's rest.Config."""

import math
import threading
from dataclasses import dataclass, field
from typing import Protocol

from application_connector.kube.errors import CredentialsError

Headers = tuple[tuple[str, str], ...]


@dataclass(frozen=True, repr=False)
class Identity:
    authorization: str | None = None
    key_pair: tuple[bytes, bytes] | None = None
    """A client certificate and its key, as PEM."""
    expires_at: float = math.inf
    """In `time.time()`."""


class Login(Protocol):
    """Issues an Identity, which may take long and may ask the user."""

    def run(self, cancelled: threading.Event) -> Identity: ...


@dataclass(frozen=True)
class RestConfig:
    origin: str
    """The subject of an error message, such as "The kubeconfig /home/me/config"."""
    server: str
    server_name: str | None = None
    proxy: str | None = field(default=None, repr=False)
    certificate_authority: bytes | None = None
    insecure: bool = False
    headers: Headers = ()
    """Sent with each request, such as the impersonation headers."""
    identity: Identity = Identity()
    login: Login | None = field(default=None, repr=False)
    """If there is one, it takes the place of `identity`."""


def bearer(token: str) -> str | None:
    """The Authorization header for a token, which may end in its file's newline."""
    token = token.strip()
    if not token.isprintable():
        raise CredentialsError("The token has a line break or a control character in it; get it anew.")
    return f"Bearer {token}" if token else None
