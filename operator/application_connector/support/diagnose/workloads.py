"""The gateway, the validator and the runtime agent."""

from application_connector.api import names
from application_connector.api.reasons import Reason
from application_connector.engine.health import RolloutJudge
from application_connector.kube.objects import dig
from application_connector.lifecycle import refs
from application_connector.lifecycle.workloads import judge_workload, why_the_agent_is_off, workloads_of
from application_connector.support.diagnose.remarks import Remarks, from_finding, needs, note, ok, problem
from application_connector.support.diagnose.scene import Scene


async def check_workloads(scene: Scene) -> Remarks:
    if scene.resource is None:
        yield needs(f"an {names.KIND}")
        return
    for ref in workloads_of(scene.resource):
        live = await scene.reader.get(ref)
        finding = await judge_workload(ref, live, RolloutJudge(scene.reader))
        off = why_the_agent_is_off(scene.facts.agent_configured, live) if ref == refs.RUNTIME_AGENT else None
        if live is None:
            yield problem(f"{ref} does not exist", "a leading operator restores it")
        elif off and scene.facts.agent_configured is True:
            yield problem(
                "The runtime agent is off, though Compass is configured",
                "it needs a leading operator, a domain, and a valid spec that is not suspended",
            )
        elif off:
            yield ok(off.message) if off.reason == Reason.NOT_CONFIGURED else from_finding(off)
        elif live["spec"]["replicas"] == 0:
            yield problem(f"{ref} is scaled to 0", "a leading operator scales it up again")
        elif finding.reason != Reason.ROLLING_OUT:
            yield from_finding(finding)
        elif dig(live, "status", "availableReplicas"):
            yield note(finding.message)
        else:
            yield problem(
                f"{finding.message} No pod serves meanwhile",
                f"see `kubectl -n {ref.namespace} describe pods -l app={ref.name}`",
            )
