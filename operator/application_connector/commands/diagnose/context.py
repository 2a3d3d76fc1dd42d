"""What the checks share: the resource, the facts, and the operator's inventory."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from application_connector.api import names
from application_connector.api.spec import InvalidSpecError, Spec, parse_spec
from application_connector.commands.shared.cached_reader import CachedReader
from application_connector.commands.shared.ingress_trust import named_ca_secret
from application_connector.commands.shared.resource import find_served
from application_connector.controller.reads.facts import gather_facts
from application_connector.controller.reads.inventory import load_inventory
from application_connector.controller.reads.revisions import list_revisions
from application_connector.controller.reads.trust import observe_trust
from application_connector.kube.errors import KubeError
from application_connector.kube.objects import Object, Ref
from application_connector.module import refs
from application_connector.module.dependencies import domain_in_use
from application_connector.module.facts import Facts
from application_connector.module.inventory import Inventory, NewerInventoryError, PersistedState
from application_connector.module.revisions.pinning import Pin, frozen_spec
from application_connector.module.revisions.revision import StoredRevision, stored_revisions
from application_connector.module.tls.inputs import credential_name
from application_connector.module.trust.inputs import TrustInput
from application_connector.module.workloads import WORKLOADS, workloads_of


@dataclass(frozen=True)
class CheckContext:
    reader: CachedReader
    resource: Object | None
    spec: Spec | None
    """None without a resource, or with an invalid one. During a pause, without the changes that wait."""
    facts: Facts
    now: datetime
    pinned: StoredRevision | None = None
    """The revision at which a pause or a rollback keeps the workloads."""

    @property
    def workloads(self) -> list[Ref]:
        if self.pinned is None:
            return list(workloads_of(self.resource))
        return [*WORKLOADS, *self.pinned.data.objects.keys() & {refs.CATALOG}]

    async def inventory(self) -> Inventory:
        return await load_inventory(await self.reader.get(refs.INVENTORY), self.reader.get, self.resource)

    async def state(self) -> PersistedState:
        with suppress(NewerInventoryError):  # The check of the resource reports it.
            return (await self.inventory()).state
        return PersistedState()

    async def domain(self) -> str | None:
        """The domain that is served, which during a move is the old one."""
        state = await self.state()
        return state.domain or domain_in_use(self.spec, self.facts, state)

    async def istio_gateway(self) -> Object | None:
        version = self.facts.istio_version
        return await self.reader.get(refs.istio_objects(version)[0]) if version else None

    async def served_secret(self) -> str | None:
        return credential_name(await self.istio_gateway())

    async def trust(self) -> TrustInput | None:
        """As the operator would observe it. None if a later release has written the inventory."""
        try:
            inventory = await self.inventory()
        except NewerInventoryError:
            return None
        # An inventory that was lost or edited does not list it until an operator runs.
        if named_ca_secret(await self.istio_gateway()) == names.TRUST_BUNDLE:
            inventory = replace(inventory, objects=inventory.objects | {refs.TRUST_BUNDLE})
        applied = self.spec if self.spec and not self.spec.suspend else None
        return await observe_trust(applied, inventory, self.facts, self.reader, self.reader.get)

    async def is_in_use(self) -> bool:
        """Whether any external system could be calling in."""
        return self.facts.agent_configured is True or bool(await self.reader.list(refs.APPLICATION))


async def check_context(reader: CachedReader) -> CheckContext:
    resource, spec = await find_served(reader.client), None
    with suppress(InvalidSpecError):
        spec = parse_spec(resource.get("spec")) if resource else None
    facts, now = await gather_facts(reader), datetime.now(UTC)
    with suppress(KubeError, ValueError):
        now = await reader.client.server_time()
    context = CheckContext(reader, resource, spec, facts, now)
    with suppress(KubeError):  # The reader keeps the failure for the report.
        return await _as_held(context)
    return context


async def _as_held(context: CheckContext) -> CheckContext:
    spec = context.spec
    if spec is None or spec.suspend or not (spec.rollout.paused or spec.rollout.on_failure == "Rollback"):
        return context
    state = await context.state()
    if not (spec.rollout.paused or state.rolled_back):
        return context
    applied = next(iter(stored_revisions(await list_revisions(context.reader))), None)
    if applied and spec.rollout.paused:
        spec = frozen_spec(spec, Pin(applied, True, state.rolled_back), context.facts, state)
    return replace(context, spec=spec, pinned=applied)
