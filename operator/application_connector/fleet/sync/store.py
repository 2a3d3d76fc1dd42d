"""The syncer's state, kept in its own namespace, so that it starts and repairs while the hub is down.

ConfigMap `accepted-POLICY`   an Accepted
Secret `value-NAME`           the latest value of a synced Secret, and its date
ConfigMap `made`              the UID of each object that the syncer created, and the settings that it set
"""

import asyncio
import json
from collections.abc import Callable

from application_connector.errors import ExplainedError
from application_connector.fleet import names
from application_connector.fleet.items import SECRET, SETTING, of_kind
from application_connector.fleet.models import AssignmentSpec
from application_connector.fleet.rotation import dated_copy, is_older, is_same_value
from application_connector.fleet.sync.accepted import Accepted, accept
from application_connector.kube import kinds
from application_connector.kube.client import Client
from application_connector.kube.objects import Object, Ref, dig

FORMAT_VERSION = "1"
PENDING = "pending"
"""Stored in place of a UID before a create, so that after a crash an object with our label counts as ours."""

_ACCEPTED, _VALUE = "accepted-", "value-"
_OWNED = kinds.CONFIG_MAP.named("made", names.SYNC_NAMESPACE)


class Store:
    """Read once, since only the syncer writes it. Policies and Secrets are saved before they take effect."""

    def __init__(self, client: Client, on_change: Callable[[], None]) -> None:
        self._client, self._on_change = client, on_change
        self._lock = asyncio.Lock()
        self._is_loaded = False
        self._saved_owned: dict[str, str] = {}
        self.policies: dict[str, Accepted] = {}
        self.secrets: dict[str, Object] = {}
        self.outdated_on_hub: set[str] = set()
        """The Secrets of which the hub last offered an earlier value than ours."""
        self.owned: dict[str, str] = {}

    async def load(self) -> None:
        async with self._lock:
            if self._is_loaded:
                return
            for stored in await self._client.list(kinds.CONFIG_MAP, names.SYNC_NAMESPACE):
                ref = Ref.of(stored)
                try:
                    if ref == _OWNED:
                        self._saved_owned = json.loads(_content(stored))
                    elif ref.name.startswith(_ACCEPTED):
                        policy = Accepted.model_validate_json(_content(stored))
                        self.policies[ref.name.removeprefix(_ACCEPTED)] = policy
                except (KeyError, ValueError):
                    raise ExplainedError(
                        f"{ref} is damaged; delete it, which deletes nothing else."
                    ) from None
            for stored in await self._client.list(kinds.SECRET, names.SYNC_NAMESPACE):
                if (name := Ref.of(stored).name).startswith(_VALUE):
                    self.secrets[name.removeprefix(_VALUE)] = stored
            self.owned, self._is_loaded = dict(self._saved_owned), True

    async def save_from_hub(self, assignments: dict[str, AssignmentSpec], secrets: dict[str, Object]) -> None:
        async with self._lock:
            offered = {name: accept(self.policies.get(name), spec) for name, spec in assignments.items()}
            policies = {name: policy for name, policy in offered.items() if policy}
            self.outdated_on_hub = set()
            for name in _secrets_of(self.policies | policies) & secrets.keys():
                secret, stored = secrets[name], self.secrets.get(name)
                if is_older(secret, stored):
                    if secret.get("data") != dig(stored, "data"):
                        self.outdated_on_hub.add(name)
                elif not is_same_value(secret, stored):
                    copy = dated_copy(secret, names.SYNC_NAMESPACE, _value(name).name)
                    self.secrets[name] = await self._client.apply(copy)
                    self._on_change()
            for name, policy in policies.items():
                if policy != self.policies.get(name):
                    await self._save_policy(name, policy)
                    self._on_change()

    async def forget_removed(self, done: dict[str, Accepted]) -> None:
        """Forgets the removals that a pass has carried out, unless the policy has changed meanwhile."""
        async with self._lock:
            for name, policy in done.items():
                if self.policies.get(name) is not policy:
                    continue
                if policy.released:
                    await self._client.delete(_accepted(name))
                    del self.policies[name]
                elif policy.to_delete:
                    await self._save_policy(name, policy.model_copy(update={"to_delete": []}))
            for name in self.secrets.keys() - _secrets_of(self.policies):
                await self._client.delete(_value(name))
                del self.secrets[name]

    async def save_owned(self) -> None:
        if (owned := dict(self.owned)) != self._saved_owned:
            await self._client.apply(_OWNED.new(data=_data(json.dumps(owned, sort_keys=True))))
            self._saved_owned = owned

    async def _save_policy(self, name: str, policy: Accepted) -> None:
        await self._client.apply(_accepted(name).new(data=_data(policy.model_dump_json(by_alias=True))))
        self.policies[name] = policy


async def synced_settings(client: Client) -> set[str]:
    """The paths in the spec that the syncer keeps at the hub's values."""
    owned = await client.get(_OWNED)
    return set(of_kind(SETTING, json.loads(_content(owned)))) if owned else set()


def _secrets_of(policies: dict[str, Accepted]) -> set[str]:
    return {name for policy in policies.values() for name in of_kind(SECRET, policy.items)}


def _accepted(policy: str) -> Ref:
    return kinds.CONFIG_MAP.named(_ACCEPTED + policy, names.SYNC_NAMESPACE)


def _value(secret: str) -> Ref:
    return kinds.SECRET.named(_VALUE + secret, names.SYNC_NAMESPACE)


def _data(content: str) -> dict[str, str]:
    return {"formatVersion": FORMAT_VERSION, "content": content}


def _content(config_map: Object) -> str:
    if (version := config_map["data"]["formatVersion"]) != FORMAT_VERSION:
        raise ExplainedError(
            f"{Ref.of(config_map)} has format version {version}; run the release that wrote it."
        )
    return str(config_map["data"]["content"])
