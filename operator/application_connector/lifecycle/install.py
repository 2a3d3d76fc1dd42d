"""Installs, upgrades and heals: to a pass these are all the same."""

from dataclasses import replace
from datetime import datetime

from application_connector.api import names
from application_connector.api.reasons import ConditionType, Reason, State
from application_connector.api.spec import Spec
from application_connector.api.status import TLSStatus
from application_connector.engine.apply import Action, Outcome
from application_connector.kube.errors import KubeError
from application_connector.kube.objects import Ref, condition
from application_connector.lifecycle import refs
from application_connector.lifecycle.access import enter_istio_system
from application_connector.lifecycle.blueprint import Blueprint, draw_blueprint
from application_connector.lifecycle.facts import Facts, Unknown, gather_facts, or_unknown
from application_connector.lifecycle.findings import listing, unreadable, waiting
from application_connector.lifecycle.kept import explain_kept, follow_kept, kept_paths
from application_connector.lifecycle.outcomes import judge_install
from application_connector.lifecycle.record import Record
from application_connector.lifecycle.report import Notice, Report
from application_connector.lifecycle.takeover import survey
from application_connector.lifecycle.tools import Tools
from application_connector.lifecycle.workloads import (
    component,
    judge_compass,
    judge_workload,
    why_the_agent_is_off,
    workloads_of,
)
from application_connector.render.patches import aims_at


async def install(tools: Tools, spec: Spec, record: Record, report: Report, now: datetime) -> None:
    facts = await gather_facts(tools.cache)
    if facts.has_istio_namespace is True:
        report.note(await enter_istio_system(tools.keeper, tools.cache, tools.client))
    if record.memory.needs_survey:
        record = await _take_over(tools, record, facts, report)

    blueprint = await draw_blueprint(spec, facts, record.memory, tools.read, tools.renderer, now)
    _describe(blueprint, report, now)
    if spec.catalog.enabled:
        report.details["catalog_url"] = names.CATALOG_URL

    new = blueprint.inventory - record.objects
    # Old plus new first, so that no crash can leave an object that the inventory does not know.
    record = replace(record, objects=blueprint.inventory | record.objects).remembering(
        domain=blueprint.surroundings.domain,
        mesh_id=blueprint.surroundings.mesh_id,
        choice=blueprint.tls.choice,
    )
    await tools.records.save(record)
    record = await _apply(tools, blueprint, record, new, report)
    await tools.records.save(record)  # A switch is on record before what it left behind goes.
    record = await _prune(tools, blueprint, record, report)
    await tools.records.save(record)

    if refs.API_SERVER_POLICY in blueprint.held:
        report.note([Outcome(refs.API_SERVER_POLICY, Action.FAILED, str(facts.api_server_ports))])
    unfinished = [_naming_patches(outcome, spec) for outcome in report.unfinished]
    if problem := judge_install(unfinished, tools.keeper.rivalry.contested()):
        report.findings.setdefault(problem.type, problem)
    await judge_workloads(tools, facts, report)
    report.is_complete = True


async def judge_workloads(tools: Tools, facts: Facts, report: Report) -> None:
    unapplied = {outcome.ref for outcome in report.unfinished if outcome.action == Action.FAILED}
    components = []
    for ref, type_ in workloads_of(report.resource).items():
        try:
            live = await tools.read(ref)
            finding = await judge_workload(ref, live, tools.rollouts)
        except KubeError as error:
            report.add(unreadable(type_, error))
            continue
        if ref in unapplied and finding.state != State.ERROR:
            finding = waiting(
                type_, Reason.ROLLING_OUT, f"{ref} could not be applied; see the condition Installed."
            )
        elif ref == refs.RUNTIME_AGENT and finding.holds:
            finding = why_the_agent_is_off(facts.agent_configured, live) or finding
        report.add(finding)
        components += [component(live)] if live else []
    report.details["components"] = components
    if facts.agent_configured is True:
        report.add(judge_compass(await or_unknown(tools.cache.get(refs.AGENT_CONNECTION))))
    elif isinstance(facts.agent_configured, Unknown) and condition(report.resource, ConditionType.COMPASS):
        report.add(judge_compass(facts.agent_configured))


def _naming_patches(outcome: Outcome, spec: Spec) -> Outcome:
    """Only the API server can tell that a patch has misspelt a field or given it a bad value."""
    patches = [
        f"spec.patches[{n}]" for n, each in enumerate(spec.patches) if aims_at(each.target, outcome.ref)
    ]
    if patches and outcome.action == Action.FAILED:
        return replace(outcome, detail=f"with {listing(patches)} applied, {outcome.detail}")
    return outcome


async def _take_over(tools: Tools, record: Record, facts: Facts, report: Report) -> Record:
    record = await survey(record, facts, tools.client.get, tools.renderer)
    await tools.records.save(record)
    if record.memory.adopted:
        report.notices.append(Notice("Adopted", "Took over the installation of the Go manager."))
    report.notices += [
        Notice("FieldKept", text, is_warning=True) for text in explain_kept(record.memory.kept)
    ]
    return record


async def _apply(
    tools: Tools, blueprint: Blueprint, record: Record, new: frozenset[Ref], report: Report
) -> Record:
    if copy := blueprint.tls.client_ca_copy:
        await tools.client.create(copy)
        report.notices.append(Notice("ClientCACopied", f"Copied the client CA to {Ref.of(copy)}."))
    record = await tools.remove(blueprint.superseded(record.objects), record, report)
    report.note(await tools.keeper.converge(blueprint.objects, kept_paths(blueprint.kept), new))
    if new:
        report.recheck_in.append(0)  # They are watched only once a pass has read them.

    kept = await follow_kept(blueprint.kept, blueprint.objects, tools.read, tools.client)
    is_behind = any(outcome.ref.kind == refs.ISTIO_GATEWAY for outcome in report.unfinished)
    has_switched = not (is_behind or blueprint.is_gateway_unpatched)
    return record.remembering(
        kept=kept, serving=blueprint.tls.serving if has_switched else record.memory.serving
    )


async def _prune(tools: Tools, blueprint: Blueprint, record: Record, report: Report) -> Record:
    # While something new is not in place, something old may be standing in for it.
    if report.unfinished:
        return record
    return await tools.remove(blueprint.stale(record.objects), record, report)


def _describe(blueprint: Blueprint, report: Report, now: datetime) -> None:
    domain, tls = blueprint.surroundings.domain, blueprint.tls
    for finding in blueprint.findings:
        if finding.type == ConditionType.READY and finding.type in report.findings:
            # A blocked deletion has the condition Ready, so a failed patch goes where scripts look next.
            report.add(replace(finding, type=ConditionType.INSTALLED, reason=Reason.APPLY_FAILED))
        else:
            report.add(finding)
    report.revision = blueprint.revision
    if domain:
        report.details |= {"domain_name": domain, "gateway_url": f"https://{names.gateway_host(domain)}"}
    if tls.serving.source or tls.leaf:
        not_after = tls.leaf.not_after if tls.leaf else None
        report.details["tls"] = TLSStatus(
            secret_name=tls.serving.secret_name, source=tls.serving.source, not_after=not_after
        )
    if tls.leaf:
        report.recheck_in += [(at - now).total_seconds() for at in tls.leaf.turning_points if at > now]
