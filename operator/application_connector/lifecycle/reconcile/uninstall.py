"""Removes the module and keeps users' data. Needs no Istio, no domain and no valid spec."""

from dataclasses import replace

from application_connector import refs
from application_connector.api import names
from application_connector.api.reasons import ConditionType, Reason
from application_connector.api.spec import DeletionPolicy
from application_connector.kube import kinds
from application_connector.kube.errors import KubeError, NotFoundError
from application_connector.kube.objects import Kind, Object, Ref, dig
from application_connector.lifecycle.adoption.discovery import discover_existing
from application_connector.lifecycle.conditions import Condition, listing, warning
from application_connector.lifecycle.facts import Unknown, gather_facts
from application_connector.lifecycle.inventory import Inventory
from application_connector.lifecycle.reconcile.access import enter_istio_system
from application_connector.lifecycle.reconcile.outcomes import judge_uninstall
from application_connector.lifecycle.reconcile.report import Report
from application_connector.lifecycle.reconcile.tools import Tools


def deletion_policy(resource: Object) -> DeletionPolicy:
    """Read on its own, as the rest of the spec may be invalid. In doubt, the careful one."""
    written = dig(resource, "spec", "deletionPolicy")
    return next((policy for policy in DeletionPolicy if policy == written), DeletionPolicy.BLOCK)


async def why_blocked(tools: Tools, resource: Object) -> Condition | None:
    if deletion_policy(resource) != DeletionPolicy.BLOCK:
        return None
    applications = await tools.cache.list(refs.APPLICATION)
    handmade = sorted(
        Ref.of(each).name for each in applications if dig(each, "spec", "compassMetadata") is None
    )
    if not handmade:
        return None
    return warning(
        ConditionType.READY,
        Reason.DELETION_BLOCKED,
        f"Deletion waits for the Applications {listing(handmade)}; delete them, or set spec.deletionPolicy "
        "to Keep or Purge.",
    )


async def uninstall(tools: Tools, inventory: Inventory, report: Report) -> bool:
    """One step of the removal. True once nothing is left."""
    report.is_complete = True
    inventory = await _within_reach(tools, inventory)
    crds = frozenset(ref for ref in inventory.objects if ref.kind == kinds.CRD)

    inventory = await tools.remove(inventory.objects - crds, inventory, report)
    if not report.unfinished:
        # Only now that the agent has stopped can a CRD be known to stay empty.
        unwanted = await _unwanted_crds(tools, crds, deletion_policy(report.resource))
        inventory = await tools.remove(unwanted, replace(inventory, objects=unwanted), report)
    await tools.inventories.update(inventory)
    if not report.unfinished:
        report.note(await tools.resources.delete_all([refs.ISTIO_ACCESS]))
    if not report.unfinished:
        report.note(await tools.inventories.delete())

    report.add(judge_uninstall(report.unfinished))
    return not report.unfinished


async def _within_reach(tools: Tools, inventory: Inventory) -> Inventory:
    """The record with each object where it can be reached today, less those that went with istio-system."""
    facts = await gather_facts(tools.cache)
    if isinstance(facts.has_istio_namespace, Unknown):
        raise KubeError(facts.has_istio_namespace.cause)
    if facts.has_istio_namespace and (
        inventory.state.needs_discovery or any(map(_is_in_istio_system, inventory.objects))
    ):
        await enter_istio_system(tools.resources, tools.cache, tools.client)
    if inventory.state.needs_discovery:
        inventory = await discover_existing(inventory, facts, tools.client.get, tools.renderer)
        await tools.inventories.save(inventory)

    version = facts.istio_version
    reachable = frozenset(
        replace(ref, kind=ref.kind.at(version)) if version and ref.kind in refs.ISTIO_KINDS else ref
        for ref in inventory.objects
        if facts.has_istio_namespace or not _is_in_istio_system(ref)
    )
    return replace(inventory, objects=reachable)


async def _unwanted_crds(tools: Tools, ours: frozenset[Ref], policy: DeletionPolicy) -> frozenset[Ref]:
    tools.resources.forget(ours)
    crds = {refs.crd_of(kind): kind for kind in refs.DATA_KINDS}
    if policy == DeletionPolicy.PURGE:
        return frozenset(crds)
    return frozenset([crd for crd, kind in crds.items() if crd in ours and await _is_empty(tools, kind)])


async def _is_empty(tools: Tools, kind: Kind) -> bool:
    """Asks the server itself, since a wrong yes would delete users' data."""
    try:
        return not (await tools.client.request("GET", kind.path(), {"limit": "1"}))["items"]
    except NotFoundError:
        # A CRD that exists and is not served yet may still hold objects.
        return await tools.client.get(refs.crd_of(kind)) is None


def _is_in_istio_system(ref: Ref) -> bool:
    return ref.namespace == names.ISTIO_NAMESPACE
