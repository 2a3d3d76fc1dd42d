"""Which API server to talk to, and as whom: from a kubeconfig, or the pod's ServiceAccount."""

import asyncio
import logging
import os
import ssl
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from application_connector.kube.errors import CredentialsError
from application_connector.kube.kubeconfig.loader import Kubeconfig
from application_connector.kube.rest_config import Headers, Identity, RestConfig
from application_connector.kube.service_account import is_in_pod, read_service_account
from application_connector.kube.tls import certificates_in, client_context, load_key_pair

logger = logging.getLogger(__name__)

_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
_REREAD_SECONDS = 60


class Credentials:
    """Finds them as kubectl does, and renews them as they age, since tokens and certificates rotate."""

    def __init__(self, kubeconfig: Path | None = None, context: str | None = None) -> None:
        self._read = _find_source(kubeconfig, context)
        self._lock = asyncio.Lock()
        self._config, self._read_at = self._read(), time.monotonic()
        self._identity = _log_in(self._config, threading.Event())

        self.server: str = self._config.server
        self.server_name: str | None = self._config.server_name
        self.proxy: str | None = self._config.proxy
        self.request_headers: Headers = self._config.headers
        """Sent with each request, such as the impersonation headers."""
        self.tls: ssl.SSLContext = _tls(self._config, self._identity)
        """Replaced when a certificate changes, so that no connection made with the old one is used again."""

    def certificate_authority(self) -> str | None:
        """The CA certificates as PEM, or None if the system's CAs are trusted."""
        pem = self._config.certificate_authority
        return None if pem is None else certificates_in(pem)

    async def authorization(self, *, refused: str | None = None) -> str | None:
        """The Authorization header; renewed if it is old, or is the one that the server just `refused`."""
        tls = self.tls
        async with self._lock:
            is_refused = refused == (self._identity.authorization or "") and tls is self.tls
            if is_refused or self._has_expired() or time.monotonic() - self._read_at > _REREAD_SECONDS:
                cancelled = threading.Event()
                try:
                    self._use(*await asyncio.to_thread(self._renew, is_refused, cancelled))
                finally:
                    cancelled.set()
            return self._identity.authorization

    def _has_expired(self) -> bool:
        return time.time() >= self._identity.expires_at

    def _renew(self, is_refused: bool, cancelled: threading.Event) -> tuple[RestConfig, Identity]:
        old = self._config
        try:
            new = self._read()
            if (new.server, new.headers) != (old.server, old.headers):
                raise CredentialsError(
                    f"{old.origin} no longer points at {old.server} as the same user; start again."
                )
            if _pems(new, new.identity) != _pems(old, old.identity):
                _tls(new, new.identity)  # Raises if a rotation has so far replaced only one file of the two.
        except CredentialsError as error:
            if is_refused and not old.login:
                raise
            logger.warning("Going on with the credentials read before: %s", error)
            new = old
        if new == old:
            # A login may prompt, so its result is kept until it expires or is refused.
            is_good = not is_refused and not self._has_expired()
            return old, self._identity if is_good else _log_in(old, cancelled)
        return new, _log_in(new, cancelled)

    def _use(self, config: RestConfig, identity: Identity) -> None:
        if _pems(config, identity) != _pems(self._config, self._identity):
            self.tls = _tls(config, identity)
        self._config, self._identity, self._read_at = config, identity, time.monotonic()


def _find_source(kubeconfig: Path | None, context: str | None) -> Callable[[], RestConfig]:
    """In kubectl's order: --kubeconfig, KUBECONFIG, ~/.kube/config, and last the pod."""
    listed = os.environ.get("KUBECONFIG") or os.path.expanduser("~/.kube/config")  # noqa: PTH111
    paths = _flag_paths(kubeconfig) if kubeconfig else _split(listed)
    account = partial(read_service_account, _ACCOUNT) if is_in_pod() and not context else None
    if account and not kubeconfig and not any(map(os.path.exists, paths)):
        return account  # Also where the pod's user may not read its home folder.
    found = Kubeconfig(paths, context, must_exist=bool(kubeconfig))
    return account if account and not found.context else found.read


def _flag_paths(flag: Path) -> list[Path]:
    """Unlike kubectl, reads a value that names no file as a list of paths, and expands `~`."""
    if os.path.exists(flag):  # noqa: PTH110
        return [flag]
    return [Path(os.path.expanduser(each)) for each in _split(str(flag))]  # noqa: PTH111


def _split(listed: str) -> list[Path]:
    return [Path(each) for each in listed.split(os.pathsep) if each]


def _log_in(config: RestConfig, cancelled: threading.Event) -> Identity:
    return config.login.run(cancelled) if config.login else config.identity


def _pems(config: RestConfig, identity: Identity) -> object:
    return config.certificate_authority, identity.key_pair


def _tls(config: RestConfig, identity: Identity) -> ssl.SSLContext:
    try:
        context = client_context(config.certificate_authority, insecure=config.insecure)
    except (OSError, ValueError) as error:
        raise CredentialsError(
            f"{config.origin} is unusable: its certificate authority is no PEM certificate; get it anew."
        ) from error
    if identity.key_pair:
        try:
            load_key_pair(context, *identity.key_pair)
        except OSError as error:
            raise CredentialsError(
                f"{config.origin} is unusable: its client certificate and key are no unencrypted PEM pair "
                f"({error}); get them anew."
            ) from error
    return context
