"""The auth-provider `oidc`, the last that kubectl has built in."""

import asyncio
import base64
import json
import logging
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote_plus, urlsplit

import aiohttp

from application_connector.errors import printable
from application_connector.kube.connections import new_session
from application_connector.kube.documents import dump_documents
from application_connector.kube.errors import CredentialsError
from application_connector.kube.kubeconfig.schema import AuthProvider, OidcSection, documents
from application_connector.kube.proxies import proxy_from_environment
from application_connector.kube.rest_config import Identity, bearer
from application_connector.kube.tls import client_context

logger = logging.getLogger(__name__)

_MARGIN_SECONDS = 10
_REQUEST_SECONDS = 20


@dataclass(repr=False)
class OidcLogin:
    config: OidcSection
    file: Path
    user: str
    key_pair: tuple[bytes, bytes] | None
    _renewed: dict[str, str] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, provider: AuthProvider, file: Path, user: str, key_pair: tuple[bytes, bytes] | None) -> Self:
        if provider.name != "oidc":
            raise ValueError(f"kubectl has no auth-provider {provider.name!r}; an exec plugin replaces it")
        if not (provider.config.idp_issuer_url and provider.config.client_id):
            raise ValueError("its oidc auth-provider lacks idp-issuer-url or client-id")
        return cls(provider.config, file, user, key_pair)

    def run(self, cancelled: threading.Event) -> Identity:
        try:
            token = self._renewed.get("id-token", self.config.id_token)
            if not token or _expiry(token) <= time.time():
                with ThreadPoolExecutor(1) as thread:  # The calling thread may have an event loop.
                    token = thread.submit(asyncio.run, self._refresh()).result()
            return Identity(bearer(token), self.key_pair, _expiry(token))
        except (OSError, aiohttp.ClientError, ValueError) as error:
            cause = str(error) or "timed out"
            raise CredentialsError(
                printable(f"The OIDC login at {self.config.idp_issuer_url} failed ({cause}); log in again.")
            ) from error

    async def _refresh(self) -> str:
        config = self.config
        refresh_token = self._renewed.get("refresh-token", config.refresh_token)
        if not refresh_token:
            raise ValueError("there is no valid id-token, and no refresh-token")
        discovery = await self._ask(f"{config.idp_issuer_url.rstrip('/')}/.well-known/openid-configuration")
        endpoint = _text(discovery, "token_endpoint")
        form = {"grant_type": "refresh_token", "refresh_token": refresh_token}
        login = base64.b64encode(
            f"{quote_plus(config.client_id)}:{quote_plus(config.client_secret)}".encode()
        )
        try:
            answer = await self._ask(endpoint, form, f"Basic {login.decode()}")
        except aiohttp.ClientResponseError:
            # OAuth has two places for a client's name, and issuers differ in which they take.
            secret = {"client_secret": config.client_secret} if config.client_secret else {}
            answer = await self._ask(endpoint, form | {"client_id": config.client_id} | secret)
        self._renewed = {
            "id-token": _text(answer, "id_token"),
            "refresh-token": str(answer.get("refresh_token") or refresh_token),
        }
        if self._renewed["refresh-token"] != refresh_token:
            self._save()
        return self._renewed["id-token"]

    async def _ask(self, url: str, form: dict[str, str] | None = None, authorization: str = "") -> Any:
        if urlsplit(url).scheme not in ("http", "https"):
            raise ValueError("the issuer's address is no http or https URL")
        tls = client_context(self._certificate_authority())
        async with new_session(
            proxy_from_environment(url, os.environ), tls, "application-connector"
        ) as session:
            response = await session.request(
                "POST" if form else "GET",
                url,
                data=form,
                headers={"Authorization": authorization} if authorization else {},
                ssl=tls,
                timeout=aiohttp.ClientTimeout(_REQUEST_SECONDS),
                raise_for_status=True,
            )
            return json.loads(await response.read())

    def _certificate_authority(self) -> bytes | None:
        path = self.config.idp_certificate_authority
        return self.config.idp_certificate_authority_data or (Path(path).read_bytes() if path else None)

    def _save(self) -> None:
        """The old refresh token is spent, so without this kubectl could no longer log in."""
        target = self.file.resolve()
        # The new content goes into kubectl's lock file, whose rename replaces the kubeconfig atomically.
        lock = target.with_name(f"{target.name}.lock")
        try:
            with open(lock, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as draft:
                try:
                    if not target.is_file():
                        raise ValueError("it is no regular file")
                    content = list(documents(target.read_bytes()))
                    (entry,) = (each for each in content[0]["users"] if each.get("name", "") == self.user)
                    entry["user"]["auth-provider"]["config"].update(self._renewed)
                    draft.write(dump_documents(content))
                    draft.flush()
                    os.fsync(draft.fileno())
                    lock.replace(target)
                except BaseException:
                    lock.unlink(missing_ok=True)
                    raise
        except (OSError, ValueError, LookupError) as error:
            logger.warning(
                "The new OIDC tokens were not saved in %s (%s); log in again later.", self.file, error
            )


def _expiry(token: str) -> float:
    try:
        _, claims, _ = token.split(".")
        return float(json.loads(base64.urlsafe_b64decode(f"{claims}==")).get("exp", 0)) - _MARGIN_SECONDS
    except (ValueError, TypeError, AttributeError):
        raise ValueError("the id-token is no JWT") from None


def _text(answer: object, key: str) -> str:
    if isinstance(answer, dict) and isinstance(value := answer.get(key), str):
        return value
    raise ValueError(f"the issuer's answer has no {key}")
