"""Reads all that a pass needs, for the operator, `diff` and `diagnose`. A failed read gives Unknown."""

from dataclasses import replace
from datetime import datetime

from application_connector.api.spec import DeletionPolicy
from application_connector.controller.reads.facts import (
    gather_facts,
    list_applications,
    or_unknown,
    read_live,
)
from application_connector.controller.reads.inventory import uses_bundle
from application_connector.controller.reads.reader import ModuleReader
from application_connector.controller.reads.revisions import list_revisions
from application_connector.controller.reads.tls import read_tls
from application_connector.controller.reads.trust import observe_trust
from application_connector.controller.reads.workloads import observe_workloads
from application_connector.errors import sentence
from application_connector.kube.client import Reader
from application_connector.kube.errors import KubeError
from application_connector.kube.objects import Object, Ref, is_terminating
from application_connector.module import refs
from application_connector.module.facts import Unknown
from application_connector.module.inventory import Inventory, NewerInventoryError, PersistedState
from application_connector.module.observed import Observed, deletion_policy
from application_connector.module.revisions.revision import stored_revisions
from application_connector.module.tls.inputs import served_refs
from application_connector.module.trusted_cas import config_map_of
from application_connector.module.workloads import workloads_of


async def observe(resource: Object, reader: ModuleReader, now: datetime) -> Observed:
    """In two rounds, since the first tells which spec is in effect, and so which Secrets matter."""
    try:
        inventory, error = await reader.inventory(resource), ""
    except (KubeError, NewerInventoryError) as caught:
        inventory, error = Inventory(PersistedState()), sentence(caught)
    revisions = await or_unknown(list_revisions(reader.cluster))
    observed = Observed(
        resource,
        now,
        reader.release,
        await gather_facts(reader.cluster),
        inventory,
        error,
        await observe_workloads(workloads_of(resource), reader),
        revisions if isinstance(revisions, Unknown) else stored_revisions(revisions),
        await or_unknown(_blocking_applications(resource, reader.cluster)),
    )
    if await or_unknown(_is_binding_missing(observed, reader)) is True:
        return replace(observed, is_binding_missing=True)
    # A revocation must not wait until the rest of a lost inventory is discovered.
    if observed.may_discover and await or_unknown(uses_bundle(observed.facts, reader.get_own)) is True:
        observed = replace(
            observed, inventory=replace(inventory, objects=inventory.objects | {refs.TRUST_BUNDLE})
        )
    return await (_with_remaining_trust if observed.may_uninstall else _with_named_objects)(observed, reader)


async def _with_remaining_trust(observed: Observed, reader: ModuleReader) -> Observed:
    """An uninstall can take long or fail, and clients get in for as long as the Istio Gateway exists."""
    if refs.TRUST_BUNDLE not in observed.inventory.objects:
        return observed
    trust = await observe_trust(None, observed.inventory, observed.facts, reader.cluster, reader.get_own)
    if trust.gateway is None or trust.bundle is None:
        return observed
    return replace(observed, trust=trust, last_trust_plan=reader.last_trust_plan)


async def _with_named_objects(observed: Observed, reader: ModuleReader) -> Observed:
    """Adds the objects that the spec in effect or the inventory names."""
    facts, inventory, cluster, get_own = observed.facts, observed.inventory, reader.cluster, reader.get_own
    pinned = await observe_workloads(observed.workload_refs - observed.deployments.keys(), reader)

    spec = observed.spec if observed.may_apply else None
    if spec:
        live = await read_tls(spec, facts, inventory.state, cluster, get_own)
    else:
        # Nothing will be applied, so only this shows what is missing and which Secret the Gateway names.
        live = await read_live(get_own, inventory.objects, facts)
        live |= await read_live(get_own, served_refs(live, inventory), facts)
    if facts.agent_configured is True:
        live[refs.AGENT_CONNECTION] = await or_unknown(cluster.get(refs.AGENT_CONNECTION))
    trust = ingress = cas = None
    if spec or inventory.objects:
        trust = await observe_trust(spec, inventory, facts, cluster, get_own)
        [ingress] = (await read_live(cluster.get, [refs.INGRESS_SERVICE], facts)).values()
    if spec and spec.app_gateway.trusted_cas:
        cas = await or_unknown(cluster.get(config_map_of(spec.app_gateway.trusted_cas)))
    return replace(
        observed,
        deployments={**observed.deployments, **pinned},
        live=live,
        trust=trust,
        last_trust_plan=reader.last_trust_plan,
        ingress_service=ingress,
        trusted_cas=cas,
    )


async def _is_binding_missing(observed: Observed, reader: ModuleReader) -> bool:
    return (
        reader.requires_binding
        and observed.needs_binding
        and observed.facts.has_istio_namespace is True
        and await reader.cluster.get(refs.ISTIO_ACCESS_ROLE) is not None
        and await reader.get_own(refs.ISTIO_ACCESS) is None
    )


async def _blocking_applications(resource: Object, cluster: Reader) -> list[str]:
    if not is_terminating(resource) or deletion_policy(resource) != DeletionPolicy.BLOCK:
        return []
    applications = await list_applications(cluster)
    return sorted(Ref.of(each).name for each in applications if not refs.is_from_compass(each))
