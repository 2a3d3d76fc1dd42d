"""Decides which waves may get a revision. It uses only stored state, so a restart skips no soak. No I/O."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Self

from application_connector.api.durations import whole_seconds
from application_connector.fleet.items import digest
from application_connector.fleet.members import Member, failure_of, is_status_current, shorten
from application_connector.fleet.models import Gate, ItemState, RolloutSpec, RolloutState
from application_connector.kube.objects import Object, dig


@dataclass(frozen=True)
class SelectedCluster:
    """A selected cluster, and where it stands with the policy's present revision."""

    member: Member
    wave: int
    assignment: Object | None
    is_updated: bool
    failure: str | None
    reports_ready: bool

    @classmethod
    def of(cls, member: Member, rollout: RolloutSpec, assignment: Object | None, revision: str) -> Self:
        waves = (number for number, wave in enumerate(rollout.waves, 1) if wave.matches(member.labels))
        wave = next(waves, len(rollout.waves) + 1)
        if not (assignment and assignment["spec"]["revision"] == revision and is_status_current(assignment)):
            return cls(member, wave, assignment, is_updated=False, failure=None, reports_ready=False)
        is_updated = dig(assignment, "status", "appliedRevision") == revision
        failure = failure_of(assignment)
        reports_ready = is_updated and not failure and bool(dig(assignment, "status", "readySince"))
        return cls(member, wave, assignment, is_updated, failure, reports_ready)

    @property
    def unused_items(self) -> list[Object]:
        """The items of this revision that do not take effect in the cluster."""
        items = dig(self.assignment, "status", "items", default=[]) if self.is_updated else []
        return [item for item in items if item["state"] in (ItemState.OVERRIDDEN, ItemState.SHADOWED)]

    @property
    def problem(self) -> str | None:
        if self.member.is_silent:
            return f"{self.member.name} is silent"
        return f"{self.member.name}: {self.failure}" if self.failure else None

    @property
    def is_ready(self) -> bool:
        return self.reports_ready and not self.member.is_silent


@dataclass(frozen=True)
class Progress:
    gate: Gate
    state: RolloutState
    description: str


def advance(
    stored: Gate | None, revision: str, rollout: RolloutSpec, targets: list[SelectedCluster], now: datetime
) -> Progress:
    key = digest([revision, [wave.to_wire() for wave in rollout.waves]])
    gate = stored if stored and stored.key == key else Gate(key=key)
    reached = [target for target in targets if target.wave <= gate.wave]
    # An empty wave proves nothing, and is most likely a misspelt label.
    is_empty = not any(target.wave == gate.wave for target in reached)
    is_last = gate.wave > len(rollout.waves)

    if is_last or is_empty or not all(target.is_ready for target in reached):
        return _waiting(Gate(key=key, wave=gate.wave), rollout, targets)

    # Any new report restarts the soak, which catches a brief failure while the controller was down.
    soaking = digest([dig(target.assignment, "metadata", "resourceVersion") for target in reached])
    started_at = gate.soak_started_at if gate.soaking == soaking and gate.soak_started_at else now
    ends_at = started_at + timedelta(seconds=whole_seconds(rollout.soak))
    # A cluster that died during the soak is not silent yet, so each must send a heartbeat after it.
    has_passed = now >= ends_at and all(t.member.heard_at and t.member.heard_at >= ends_at for t in reached)
    if has_passed and not rollout.paused:
        return advance(Gate(key=key, wave=gate.wave + 1), revision, rollout, targets, now)

    gate = Gate(key=key, wave=gate.wave, soak_started_at=started_at, soaking=soaking)
    if rollout.paused or len(reached) == len(targets):
        return _waiting(gate, rollout, targets)
    description = f"Wave {gate.wave} is soaking until {ends_at:%Y-%m-%d %H:%M:%S} UTC."
    return Progress(gate, RolloutState.SOAKING, description)


def stay_complete(progress: Progress, stored: Gate | None, targets: list[SelectedCluster]) -> Progress:
    """For a policy that was Complete. A later failure halts it only if a cluster lacks the revision."""
    is_same_rollout = stored is not None and stored.key == progress.gate.key
    is_rolled_out = is_same_rollout and all(target.is_updated for target in targets)
    if progress.state == RolloutState.COMPLETE or not is_rolled_out:
        return progress
    first = min((each for each in targets if not each.is_ready), key=lambda each: not each.problem)
    problem = first.problem or f"{first.member.name} is not Ready"
    return Progress(progress.gate, RolloutState.COMPLETE, f"The rollout has finished. Since then, {problem}.")


def untested_warnings(rollout: RolloutSpec, targets: list[SelectedCluster]) -> Iterator[str]:
    """Warns of each wave that matches no cluster, or in which no cluster runs the whole policy."""
    waves: dict[int, list[SelectedCluster]] = defaultdict(list)
    for target in targets:
        waves[target.wave].append(target)
    for wave in range(1, len(rollout.waves) + 1) if targets else ():
        if wave not in waves:
            yield _describe_empty_wave(wave)
        elif wave < max(waves) and all(each.unused_items for each in waves[wave]):
            first = waves[wave][0]
            item = first.unused_items[0]
            yield shorten(
                f"Wave {wave} does not test {item['item']} in {first.member.name}, where it is "
                f"{item['state']}; let this policy set it there, or give the wave a cluster that runs all of "
                "the policy."
            )


def _describe_empty_wave(wave: int) -> str:
    return f"Wave {wave} matches no selected cluster; label one, or remove the wave."


def last_open_wave(gate: Gate, targets: list[SelectedCluster]) -> int:
    """If a cluster of an earlier wave fails, the later waves close again."""
    return min([gate.wave, *(target.wave for target in targets if target.problem)])


def _waiting(gate: Gate, rollout: RolloutSpec, targets: list[SelectedCluster]) -> Progress:
    progress, wave = partial(Progress, gate), gate.wave
    if not targets:
        return progress(RolloutState.COMPLETE, "The policy selects no cluster.")
    if all(target.is_ready for target in targets):
        return progress(RolloutState.COMPLETE, "Every selected cluster has this revision, and is Ready.")
    if rollout.paused:
        return progress(
            RolloutState.PAUSED, "No further cluster gets this revision while rollout.paused is true."
        )
    reached = [target for target in targets if target.wave <= wave]
    if failing := [target for target in reached if target.problem]:
        first = min(failing, key=lambda target: target.wave)
        return progress(RolloutState.HALTED, f"Halted at wave {first.wave}, because {first.problem}.")
    if all(target.wave < wave for target in reached) and len(reached) < len(targets):
        return progress(RolloutState.HALTED, _describe_empty_wave(wave))
    waiting = [target.member.name for target in reached if not target.is_ready]
    others = f" and {len(waiting) - 1} more" if len(waiting) > 1 else ""
    return progress(RolloutState.ROLLING_OUT, f"Wave {wave} waits for {waiting[0]}{others} to be Ready.")
