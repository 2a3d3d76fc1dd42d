"""Plans the assignments and the status of one policy. No I/O."""

from dataclasses import dataclass, field
from datetime import datetime

from pydantic import ValidationError

from application_connector.api.mistakes import explain
from application_connector.errors import ExplainedError, sentence
from application_connector.fleet.hub import waves
from application_connector.fleet.hub.assignments import PolicyRevision, assign, is_released, release
from application_connector.fleet.hub.waves import SelectedCluster
from application_connector.fleet.members import Member, shorten
from application_connector.fleet.models import Counts, Gate, ItemState, PolicySpec, PolicyStatus, RolloutState
from application_connector.kube.objects import Object, dig, pick

MAX_PROBLEMS = 10
_WHILE_PAUSED = " New values of its Secrets, and removals, wait for the end of the pause."


@dataclass(frozen=True)
class PolicyPlan:
    status: PolicyStatus
    writes: list[Object] = field(default_factory=list)
    opens_wave: bool = False
    """Whether a soak has just ended."""


def plan_policy(
    policy: Object, members: list[Member], assignments: dict[str, Object], now: datetime
) -> PolicyPlan:
    """`assignments` are this policy's, by namespace. One whose cluster is not registered is left alone."""
    generation = policy["metadata"]["generation"]
    try:
        spec = _parse(policy["spec"])
        revision = PolicyRevision.of(policy["metadata"]["name"], spec)
    except ExplainedError as error:
        why = shorten(str(error))
        status = PolicyStatus(observed_generation=generation, state=RolloutState.REFUSED, description=why)
        return PolicyPlan(status)

    targets, writes = [], []
    for member in members:
        assignment = assignments.get(member.namespace)
        if spec.cluster_selector and spec.cluster_selector.matches(member.labels):
            targets.append(SelectedCluster.of(member, spec.rollout, assignment, revision.name))
        elif assignment and not is_released(assignment) and not spec.rollout.paused:
            writes.append(release(assignment, spec.on_removal, now))

    stored = dig(policy, "status", "gate")
    gate = Gate.model_validate(stored) if stored else None
    progress = waves.advance(gate, revision.name, spec.rollout, targets, now)
    if dig(policy, "status", "state") == RolloutState.COMPLETE:
        progress = waves.stay_complete(progress, gate, targets)
    open_wave = 0 if spec.rollout.paused else waves.last_open_wave(progress.gate, targets)
    due = [
        target
        for target in targets
        if target.wave <= open_wave and dig(target.assignment, "spec", "revision") != revision.name
    ]
    writes += [assign(revision, target.member.namespace, target.assignment, now) for target in due]
    problems = [target.problem for target in targets if target.problem]
    problems += waves.untested_warnings(spec.rollout, targets)
    status = PolicyStatus(
        observed_generation=generation,
        state=progress.state,
        description=progress.description + (_WHILE_PAUSED if spec.rollout.paused else ""),
        revision=revision.name,
        gate=progress.gate,
        clusters=_count(targets),
        problems=problems[:MAX_PROBLEMS],
    )
    return PolicyPlan(status, writes, progress.gate.wave > (gate.wave if gate else 1))


def plan_deletion(policy: Object, assignments: dict[str, Object], now: datetime) -> list[Object]:
    on_removal = dig(policy, "spec", "onRemoval", default="Keep")
    return [release(each, on_removal, now) for each in assignments.values() if not is_released(each)]


def failure_status(policy: Object, cause: str) -> Object:
    """For a policy that the controller could not serve. The gate stays, so the rollout goes on from there."""
    status, generation = policy.get("status", {}), policy["metadata"]["generation"]
    is_current = status.get("observedGeneration") == generation
    is_finished = is_current and status.get("state") == RolloutState.COMPLETE
    why = shorten(sentence(f"The hub controller cannot serve this policy, and keeps trying: {cause}"))
    return pick(status, "gate", *(("revision", "clusters") if is_current else ())) | {
        "observedGeneration": generation,
        "state": RolloutState.COMPLETE if is_finished else RolloutState.HALTED,
        "description": why,
        "problems": [why],
    }


def _parse(spec: Object) -> PolicySpec:
    try:
        return PolicySpec.model_validate(spec, by_name=False)
    except ValidationError as error:
        raise ExplainedError(explain(error, PolicySpec, root="spec")) from error


def _count(targets: list[SelectedCluster]) -> Counts:
    reports = (dig(target.assignment, "status", "items", default=[]) for target in targets)
    return Counts(
        selected=len(targets),
        updated=sum(target.is_updated for target in targets),
        ready=sum(target.is_ready for target in targets),
        overridden=sum(any(each["state"] == ItemState.OVERRIDDEN for each in items) for items in reports),
        failed=sum(target.failure is not None for target in targets),
        silent=sum(target.member.is_silent for target in targets),
    )
