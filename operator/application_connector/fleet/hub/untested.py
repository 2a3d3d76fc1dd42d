"""What a policy's waves leave untested, each with what to do about it. No I/O."""

from collections import defaultdict
from collections.abc import Iterator

from application_connector.fleet.hub.waves import SelectedCluster, describe_empty_wave
from application_connector.fleet.members import is_not_in_use, shorten
from application_connector.fleet.models import RolloutSpec


def untested(rollout: RolloutSpec, targets: list[SelectedCluster]) -> Iterator[str]:
    waves: dict[int, list[SelectedCluster]] = defaultdict(list)
    for target in targets:
        waves[target.wave].append(target)
    for wave in range(1, len(rollout.waves) + 1) if targets else ():
        if wave not in waves:
            yield describe_empty_wave(wave)
        elif wave < max(waves) and all(any(map(is_not_in_use, each.items)) for each in waves[wave]):
            first = waves[wave][0]
            item = next(filter(is_not_in_use, first.items))
            yield shorten(
                f"Wave {wave} does not test {item['item']} in {first.member.name}, where it is "
                f"{item['state']}; let this policy set it there, or give the wave a cluster that runs all of "
                "the policy."
            )
