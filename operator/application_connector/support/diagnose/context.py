"""What the checks share: the resource, the facts, and the operator's memory."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from application_connector import refs
from application_connector.api import names
from application_connector.api.spec import InvalidSpecError, Spec, parse_spec
from application_connector.kube.client import Client
from application_connector.kube.errors import KubeError
from application_connector.kube.objects import Object, Ref, dig
from application_connector.lifecycle.adoption.discovery import infer_inventory
from application_connector.lifecycle.dependencies import find_domain
from application_connector.lifecycle.facts import Facts, gather_facts
from application_connector.lifecycle.inventory import Inventory, NewerInventoryError, PersistedState
from application_connector.support.cached_reader import CachedReader
from application_connector.support.resource import find_served


@dataclass(frozen=True)
class CheckContext:
    reader: CachedReader
    resource: Object | None
    spec: Spec | None
    """None without a resource, or with an invalid one."""
    facts: Facts
    now: datetime

    async def state(self) -> PersistedState:
        stored = await self.reader.get(refs.INVENTORY)
        with suppress(NewerInventoryError):
            if inventory := stored and Inventory.from_config_map(stored):
                return inventory.state
        if self.resource is None:
            return PersistedState()
        return (await infer_inventory(self.reader.get, self.resource)).state

    async def domain(self) -> str | None:
        """The one that the operator goes by."""
        return (self.spec and find_domain(self.spec, self.facts)[0]) or (await self.state()).domain

    async def istio_gateway(self) -> Object | None:
        version = self.facts.istio_version
        return await self.reader.get(istio_objects(version)[0]) if version else None

    async def is_in_use(self) -> bool:
        """Whether any external system could be calling in."""
        return self.facts.agent_configured is True or bool(await self.reader.list(refs.APPLICATION))


def istio_objects(version: str) -> tuple[Ref, Ref]:
    return (
        refs.ISTIO_GATEWAY.at(version).named(names.ISTIO_GATEWAY, names.NAMESPACE),
        refs.VIRTUAL_SERVICE.at(version).named(names.VALIDATOR, names.NAMESPACE),
    )


def containers(deployment: Object | None) -> list[Object]:
    found: list[Object] = dig(deployment, "spec", "template", "spec", "containers", default=[])
    return found


async def check_context(reader: CachedReader) -> CheckContext:
    resource, spec = await find_served(reader.client), None
    with suppress(InvalidSpecError):
        spec = parse_spec(resource.get("spec")) if resource else None
    return CheckContext(reader, resource, spec, await gather_facts(reader), await _server_time(reader.client))


async def _server_time(client: Client) -> datetime:
    """A Lease lasts seconds, and a laptop's clock can be off by more."""
    with suppress(KubeError, KeyError, ValueError):
        async with client.open("GET", "/version") as response:
            return parsedate_to_datetime(response.headers["Date"]).astimezone(UTC)
    return datetime.now(UTC)
