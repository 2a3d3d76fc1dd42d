"""Observe: reads all that the other steps go by. A read that fails gives Unknown, and stops nothing."""

from dataclasses import replace
from datetime import UTC, datetime

from application_connector.api.reasons import ConditionType, Reason
from application_connector.api.spec import DeletionPolicy
from application_connector.controller.reads.facts import gather_facts, or_unknown, read_live
from application_connector.controller.reads.revisions import list_revisions
from application_connector.controller.reads.tls import read_tls
from application_connector.controller.reads.trust import observe_trust
from application_connector.controller.reads.workloads import observe_workloads
from application_connector.engine.resource_manager import Read
from application_connector.engine.rollouts import RolloutJudge
from application_connector.errors import listing
from application_connector.kube.client import Reader
from application_connector.kube.objects import Object, Ref, is_terminating
from application_connector.module import refs
from application_connector.module.conditions import Condition, unreadable, warning
from application_connector.module.facts import Unknown
from application_connector.module.inventory import Inventory
from application_connector.module.observed import Observed, deletion_policy, read_spec
from application_connector.module.revisions.pinning import frozen_spec, plan_pin
from application_connector.module.revisions.revision import source_of, stored_revisions
from application_connector.module.tls.inputs import served_refs
from application_connector.module.trusted_cas import config_map_of
from application_connector.module.workloads import workloads_of


async def observe(
    resource: Object, inventory: Inventory, reader: Reader, read: Read, rollouts: RolloutJudge, release: str
) -> Observed:
    """`read` gives the module's own objects and Secrets, and `reader` everything else."""
    spec, blockers = read_spec(resource)
    if is_terminating(resource):
        blockers += await _deletion_blockers(resource, reader)
    facts = await gather_facts(reader)
    observed = Observed(resource, datetime.now(UTC), spec, inventory, facts, blockers)
    if observed.may_uninstall:
        return observed

    observed = await _with_workloads(observed, reader, read, rollouts, release)
    if (spec := observed.spec) and observed.may_apply:
        live = await read_tls(spec, facts, inventory.state, reader, read)
    else:
        # Nothing will be applied, so only this shows what is missing and which Secret the Gateway names.
        live = await read_live(read, inventory.objects, facts)
        live |= await read_live(read, served_refs(live, inventory), facts)
    if facts.agent_configured is True:
        live[refs.AGENT_CONNECTION] = await or_unknown(reader.get(refs.AGENT_CONNECTION))
    trust = ingress = cas = None
    if observed.may_apply or inventory.objects:
        trust = await observe_trust(spec if observed.may_apply else None, inventory, facts, reader, read)
        [ingress] = (await read_live(reader.get, [refs.INGRESS_SERVICE], facts)).values()
    if spec and spec.app_gateway.trusted_cas:
        cas = await or_unknown(reader.get(config_map_of(spec.app_gateway.trusted_cas)))
    return replace(observed, live=live, trust=trust, ingress_service=ingress, trusted_cas=cas)


async def _with_workloads(
    observed: Observed, reader: Reader, read: Read, rollouts: RolloutJudge, release: str
) -> Observed:
    """The workloads, their stored revisions, and whether they are held at one of those."""
    resource, spec, state = observed.resource, observed.spec, observed.inventory.state
    listed = await or_unknown(list_revisions(reader))
    revisions = listed if isinstance(listed, Unknown) else stored_revisions(listed)
    workloads = await observe_workloads(workloads_of(resource), read, reader, rollouts)
    observed = replace(observed, workloads=workloads, revisions=revisions, source=source_of(spec, release))
    if spec is None or not observed.may_apply:
        return observed
    if isinstance(revisions, Unknown):
        # Applying the spec might break the freeze, or repeat the rollout that has failed.
        waits = (
            [unreadable(ConditionType.READY, revisions)] if spec.rollout.paused or state.rolled_back else []
        )
        return replace(observed, blockers=(*observed.blockers, *waits))

    pin = plan_pin(spec, observed.source, resource, state, revisions, workloads)
    if pin and pin.revision:
        workloads.pop(refs.CATALOG, None)
        workloads |= await observe_workloads(pin.objects.keys() & {refs.CATALOG}, read, reader, rollouts)
    spec = frozen_spec(spec, pin, observed.facts, state) if pin and pin.is_paused else spec
    return replace(observed, spec=spec, pin=pin)


async def _deletion_blockers(resource: Object, reader: Reader) -> tuple[Condition, ...]:
    if deletion_policy(resource) != DeletionPolicy.BLOCK:
        return ()
    applications = await reader.list(refs.APPLICATION)
    handmade = sorted(Ref.of(each).name for each in applications if not refs.is_from_compass(each))
    if not handmade:
        return ()
    message = (
        f"Deletion waits for the Applications {listing(handmade)}; delete them, or set spec.deletionPolicy "
        "to Keep or Purge."
    )
    return (warning(ConditionType.READY, Reason.DELETION_BLOCKED, message),)
