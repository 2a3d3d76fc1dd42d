"""Installs, upgrades and heals: to a pass these are all the same."""

from dataclasses import replace
from datetime import UTC, datetime

from application_connector import refs
from application_connector.api import names
from application_connector.api.reasons import ConditionType, Reason
from application_connector.api.spec import Spec
from application_connector.api.status import TLSStatus
from application_connector.engine.changeset import Action, ChangeSet, ChangeSetEntry
from application_connector.kube.objects import Ref, condition
from application_connector.lifecycle.adoption.discovery import discover_existing
from application_connector.lifecycle.adoption.preserved_fields import (
    explain_preserved,
    follow_preserved,
    preserved_paths,
)
from application_connector.lifecycle.compass import compass_condition, compass_stale_at
from application_connector.lifecycle.conditions import listing
from application_connector.lifecycle.facts import Facts, Unknown, gather_facts, or_unknown
from application_connector.lifecycle.inventory import Inventory
from application_connector.lifecycle.reconcile.access import enter_istio_system
from application_connector.lifecycle.reconcile.decide import DesiredState, decide_state
from application_connector.lifecycle.reconcile.outcomes import judge_install
from application_connector.lifecycle.reconcile.report import Event, Report
from application_connector.lifecycle.reconcile.tools import Tools
from application_connector.lifecycle.workloads import (
    Workloads,
    after_changes,
    components,
    deployment_of,
    observe_workloads,
    workload_conditions,
)
from application_connector.render.patches import aims_at


async def install(tools: Tools, spec: Spec, inventory: Inventory, report: Report, now: datetime) -> None:
    facts = await gather_facts(tools.cache)
    workloads = await observe(tools, report)
    if facts.has_istio_namespace is True:
        report.note(await enter_istio_system(tools.resources, tools.cache, tools.client))
    if inventory.state.needs_discovery:
        inventory = await _take_over(tools, inventory, facts, report)

    desired = await decide_state(spec, facts, inventory.state, tools.read, tools.renderer, now)
    _describe(desired, report, now)
    if spec.catalog.enabled:
        report.details["catalog_url"] = names.CATALOG_URL

    new = desired.inventory - inventory.objects
    # Old plus new first, so that no crash can leave an object that the inventory does not know.
    inventory = replace(inventory, objects=desired.inventory | inventory.objects).with_state(
        domain=desired.context.domain,
        mesh_id=desired.context.mesh_id,
        choice=desired.tls.choice,
    )
    await tools.inventories.save(inventory)
    inventory = await _apply(tools, desired, inventory, new, report)
    await tools.inventories.save(inventory)  # A switch is on record before what it left behind goes.
    inventory = await _prune(tools, desired, inventory, report)
    await tools.inventories.save(inventory)

    if refs.API_SERVER_POLICY in desired.held:
        report.note([ChangeSetEntry(refs.API_SERVER_POLICY, Action.FAILED, str(facts.api_server_ports))])
    unfinished = [_naming_patches(entry, spec) for entry in report.unfinished]
    if problem := judge_install(unfinished, tools.resources.backoff.contested()):
        report.conditions.setdefault(problem.type, problem)
    await report_workloads(tools, workloads, facts, report)
    report.is_complete = True


async def observe(tools: Tools, report: Report) -> Workloads:
    return await observe_workloads(report.resource, tools.read, tools.cache, tools.rollouts)


async def report_workloads(tools: Tools, workloads: Workloads, facts: Facts, report: Report) -> None:
    workloads = after_changes(workloads, ChangeSet(tuple(report.entries)))
    report.add(*workload_conditions(workloads, facts.agent_configured))
    report.details["components"] = components(workloads)
    agent, now = deployment_of(workloads, refs.RUNTIME_AGENT), datetime.now(UTC)
    if facts.agent_configured is True:
        connection = await or_unknown(tools.cache.get(refs.AGENT_CONNECTION))
        report.add(compass_condition(connection, agent, now))
        if (stale_at := compass_stale_at(connection, agent)) and stale_at > now:
            report.requeue_after.append((stale_at - now).total_seconds())
    elif isinstance(facts.agent_configured, Unknown) and condition(report.resource, ConditionType.COMPASS):
        report.add(compass_condition(facts.agent_configured, agent, now))


def _naming_patches(entry: ChangeSetEntry, spec: Spec) -> ChangeSetEntry:
    """Only the API server can tell that a patch has misspelt a field or given it a bad value."""
    patches = [f"spec.patches[{n}]" for n, each in enumerate(spec.patches) if aims_at(each.target, entry.ref)]
    if patches and entry.action == Action.FAILED:
        return replace(entry, detail=f"with {listing(patches)} applied, {entry.detail}")
    return entry


async def _take_over(tools: Tools, inventory: Inventory, facts: Facts, report: Report) -> Inventory:
    inventory = await discover_existing(inventory, facts, tools.client.get, tools.renderer)
    await tools.inventories.save(inventory)
    if inventory.state.adopted:
        report.events.append(Event("Adopted", "Took over the installation of the Go manager."))
    report.events += [
        Event("FieldKept", text, is_warning=True)
        for text in explain_preserved(inventory.state.preserved_fields)
    ]
    return inventory


async def _apply(
    tools: Tools, desired: DesiredState, inventory: Inventory, new: frozenset[Ref], report: Report
) -> Inventory:
    if copy := desired.tls.client_ca_copy:
        await tools.client.create(copy)
        report.events.append(Event("ClientCACopied", f"Copied the client CA to {Ref.of(copy)}."))
    inventory = await tools.remove(desired.superseded(inventory.objects), inventory, report)
    report.note(
        await tools.resources.apply_all(desired.objects, preserved_paths(desired.preserved_fields), new)
    )
    if new:
        report.requeue_after.append(0)  # They are watched only once a pass has read them.

    preserved_fields = await follow_preserved(
        desired.preserved_fields, desired.objects, tools.read, tools.client
    )
    is_behind = any(entry.ref.kind == refs.ISTIO_GATEWAY for entry in report.unfinished)
    has_switched = not (is_behind or desired.is_gateway_unpatched)
    return inventory.with_state(
        preserved_fields=preserved_fields,
        serving=desired.tls.serving if has_switched else inventory.state.serving,
    )


async def _prune(tools: Tools, desired: DesiredState, inventory: Inventory, report: Report) -> Inventory:
    # While something new is not in place, something old may be standing in for it.
    if report.unfinished:
        return inventory
    return await tools.remove(desired.stale(inventory.objects), inventory, report)


def _describe(desired: DesiredState, report: Report, now: datetime) -> None:
    domain, tls = desired.context.domain, desired.tls
    for finding in desired.conditions:
        if finding.type == ConditionType.READY and finding.type in report.conditions:
            # A blocked deletion has the condition Ready, so a failed patch goes where scripts look next.
            report.add(replace(finding, type=ConditionType.INSTALLED, reason=Reason.APPLY_FAILED))
        else:
            report.add(finding)
    report.revision = desired.revision
    if domain:
        report.details |= {"domain_name": domain, "gateway_url": f"https://{names.gateway_host(domain)}"}
    if tls.serving.source or tls.leaf:
        not_after = tls.leaf.not_after if tls.leaf else None
        report.details["tls"] = TLSStatus(
            secret_name=tls.serving.secret_name, source=tls.serving.source, not_after=not_after
        )
    if tls.leaf:
        report.requeue_after += [(at - now).total_seconds() for at in tls.leaf.turning_points if at > now]
