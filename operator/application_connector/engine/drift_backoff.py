"""Notices when something keeps undoing our repairs, and slows the fight down."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from application_connector.engine.ownership import is_person
from application_connector.kube.objects import Ref

Contested = dict[Ref, tuple[str, ...]]
"""The objects that we have backed off from, with the field managers that keep changing them."""

# Repairs in a row before we back off. People, and edits that name nobody, get far more.
_ROUNDS_WITH_A_CONTROLLER = 5
_ROUNDS_WITH_OTHERS = 60
_CALM_SECONDS = 15
_FIRST_PAUSE, _LONGEST_PAUSE = 2.0, 300.0


@dataclass
class _Fight:
    rounds: int = 0
    pause: float = 0
    resume_at: float = 0
    rivals: tuple[str, ...] = ()


class DriftBackoff:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._fights: dict[Ref, _Fight] = {}

    def record_repair(self, ref: Ref, editors: tuple[str, ...]) -> None:
        fight = self._current().setdefault(ref, _Fight())
        fight.rounds += 1
        fight.rivals = editors
        is_controller = not all(map(is_person, editors))
        if fight.rounds >= (_ROUNDS_WITH_A_CONTROLLER if is_controller else _ROUNDS_WITH_OTHERS):
            fight.pause = min(fight.pause * 2 or _FIRST_PAUSE, _LONGEST_PAUSE)
        fight.resume_at = self._clock() + fight.pause

    def is_paused(self, ref: Ref) -> bool:
        return ref in self._fights and self._clock() < self._fights[ref].resume_at

    def contested(self) -> Contested:
        return {ref: fight.rivals for ref, fight in self._current().items() if fight.pause}

    def next_turn_in(self) -> float | None:
        """Seconds until a pause ends, or a fight counts as over."""
        now = self._clock()
        fights = [fight for fight in self._current().values() if fight.pause]
        turns = [at for fight in fights for at in (fight.resume_at, fight.resume_at + _CALM_SECONDS)]
        return min((at - now for at in turns if at > now), default=None)

    def _current(self) -> dict[Ref, _Fight]:
        now = self._clock()
        self._fights = {
            ref: fight for ref, fight in self._fights.items() if now < fight.resume_at + _CALM_SECONDS
        }
        return self._fights
