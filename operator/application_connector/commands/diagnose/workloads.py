"""The gateway, the validator and the runtime agent."""

from application_connector.api import names
from application_connector.api.reasons import Reason
from application_connector.commands.diagnose.context import CheckContext
from application_connector.commands.shared.findings import Findings, from_condition, needs, note, ok, problem
from application_connector.kube.errors import KubeError
from application_connector.kube.objects import dig
from application_connector.module import refs
from application_connector.module.facts import Unknown
from application_connector.module.workloads import why_the_agent_is_off, workload_condition


async def check_workloads(context: CheckContext) -> Findings:
    if context.resource is None:
        yield needs(f"an {names.KIND}")
        return
    for ref, workload in context.observed.workloads.items():
        if isinstance(workload, Unknown):
            raise KubeError(workload.cause)
        live, condition = (
            workload.deployment,
            workload_condition(ref, workload, context.facts.agent_configured),
        )
        off = (
            why_the_agent_is_off(context.facts.agent_configured, live) if ref == refs.RUNTIME_AGENT else None
        )
        if live is None:
            yield problem(f"{ref} does not exist", "a leading operator restores it")
        elif off and context.facts.agent_configured is True:
            yield problem(
                "The runtime agent is off, though Compass is configured",
                "it needs a leading operator, a domain, and a valid spec that is not suspended, paused or "
                "rolled back",
            )
        elif off:
            yield ok(off.message) if off.reason == Reason.NOT_CONFIGURED else from_condition(off)
        elif live["spec"]["replicas"] == 0:
            yield problem(f"{ref} is scaled to 0", "a leading operator scales it up again")
        elif condition.reason == Reason.SIDECAR_MISSING:
            yield ok(f"{ref} is rolled out")  # The check of the sidecars reports the problem.
        elif condition.reason != Reason.ROLLING_OUT:
            yield from_condition(condition)
        elif dig(live, "status", "availableReplicas"):
            yield note(condition.message)
        else:
            yield problem(
                f"{condition.message} No pod serves meanwhile",
                f"see `kubectl -n {ref.namespace} describe pods -l app={ref.name}`",
            )
