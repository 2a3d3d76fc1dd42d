"""Removes the module and keeps users' data. Needs no Istio, no domain and no valid spec."""

from dataclasses import replace

from application_connector.api import names
from application_connector.api.reasons import ConditionType, Reason
from application_connector.api.spec import DeletionPolicy
from application_connector.kube import kinds
from application_connector.kube.errors import KubeError, NotFoundError
from application_connector.kube.objects import Kind, Object, Ref, dig
from application_connector.lifecycle import refs
from application_connector.lifecycle.access import enter_istio_system
from application_connector.lifecycle.facts import Unknown, gather_facts
from application_connector.lifecycle.findings import Finding, listing, warning
from application_connector.lifecycle.outcomes import judge_uninstall
from application_connector.lifecycle.record import Record
from application_connector.lifecycle.report import Report
from application_connector.lifecycle.takeover import survey
from application_connector.lifecycle.tools import Tools


def deletion_policy(resource: Object) -> DeletionPolicy:
    """Read on its own, as the rest of the spec may be invalid. In doubt, the careful one."""
    written = dig(resource, "spec", "deletionPolicy")
    return next((policy for policy in DeletionPolicy if policy == written), DeletionPolicy.BLOCK)


async def why_blocked(tools: Tools, resource: Object) -> Finding | None:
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


async def uninstall(tools: Tools, record: Record, report: Report) -> bool:
    """One step of the removal. True once nothing is left."""
    report.is_complete = True
    record = await _within_reach(tools, record)
    crds = frozenset(ref for ref in record.objects if ref.kind == kinds.CRD)

    record = await tools.remove(record.objects - crds, record, report)
    if not report.unfinished:
        # Only now that the agent has stopped can a CRD be known to stay empty.
        unwanted = await _unwanted_crds(tools, crds, deletion_policy(report.resource))
        record = await tools.remove(unwanted, replace(record, objects=unwanted), report)
    await tools.records.update(record)
    if not report.unfinished:
        report.note(await tools.keeper.remove([refs.ISTIO_ACCESS]))
    if not report.unfinished:
        report.note(await tools.records.delete())

    report.add(judge_uninstall(report.unfinished))
    return not report.unfinished


async def _within_reach(tools: Tools, record: Record) -> Record:
    """The record with each object where it can be reached today, less those that went with istio-system."""
    facts = await gather_facts(tools.cache)
    if isinstance(facts.has_istio_namespace, Unknown):
        raise KubeError(facts.has_istio_namespace.cause)
    if facts.has_istio_namespace and (
        record.memory.needs_survey or any(map(_is_in_istio_system, record.objects))
    ):
        await enter_istio_system(tools.keeper, tools.cache, tools.client)
    if record.memory.needs_survey:
        record = await survey(record, facts, tools.client.get, tools.renderer)
        await tools.records.save(record)

    version = facts.istio_version
    reachable = frozenset(
        replace(ref, kind=ref.kind.at(version)) if version and ref.kind in refs.ISTIO_KINDS else ref
        for ref in record.objects
        if facts.has_istio_namespace or not _is_in_istio_system(ref)
    )
    return replace(record, objects=reachable)


async def _unwanted_crds(tools: Tools, ours: frozenset[Ref], policy: DeletionPolicy) -> frozenset[Ref]:
    tools.keeper.forget(ours)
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
