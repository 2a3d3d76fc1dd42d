"""The operator: its Deployment and its Lease."""

from datetime import datetime, timedelta

from application_connector.api import names
from application_connector.commands.diagnose.context import CheckContext
from application_connector.commands.shared.findings import Findings, note, ok, problem
from application_connector.engine.rollouts import RolloutJudge
from application_connector.errors import when
from application_connector.kube import kinds
from application_connector.kube.objects import Object, dig
from application_connector.module import refs

MANAGER = kinds.DEPLOYMENT.named(names.MANAGER, names.NAMESPACE)
_KUBECTL = f"kubectl -n {names.NAMESPACE}"


async def check_operator(context: CheckContext) -> Findings:
    deployment = await context.reader.get(MANAGER)
    lease = dig(await context.reader.get(refs.LEASE), "spec", default={})
    lapse = lease_lapse(lease, context.now)
    remedy = f"see `{_KUBECTL} logs deployment/{names.MANAGER}`"

    if deployment is None:
        remedy = (
            f"there is no {MANAGER}, so apply what `application-connector manifests` prints, "
            "or start `application-connector run --leader-elect`"
        )
        if not lapse:
            yield note(f"There is no {MANAGER}, so the operator runs somewhere else")
    elif deployment["spec"]["replicas"] == 0:
        remedy = f"run `{_KUBECTL} scale deployment/{names.MANAGER} --replicas=1`"
        if not lapse:
            yield note(f"{MANAGER} is scaled to 0, so the operator is stopping or runs somewhere else")
    else:
        rollout = await RolloutJudge(context.reader).judge(deployment)
        if rollout.has_failed or not dig(deployment, "status", "availableReplicas"):
            yield problem(
                f"{MANAGER} is failing: {rollout.detail or 'no pod is available'}",
                f"see `{_KUBECTL} describe pods -l app={names.FIELD_MANAGER}`",
            )

    if lapse:
        yield problem(f"No operator is leading, so nothing is applied or healed: {lapse}", remedy)
    else:
        yield ok(f"{lease['holderIdentity']} holds the Lease")


def lease_lapse(lease: Object, now: datetime) -> str | None:
    if not (lease.get("holderIdentity") and lease.get("renewTime")):
        return "nobody holds the Lease"
    renewed = datetime.fromisoformat(lease["renewTime"])
    if now > renewed + timedelta(seconds=lease.get("leaseDurationSeconds", 0)):
        return f"{lease['holderIdentity']} last renewed the Lease on {when(renewed)}"
    return None
