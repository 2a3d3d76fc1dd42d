"""Backs off from an object when something keeps undoing our repairs, to avoid a write loop."""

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
class _Conflict:
    rounds: int = 0
    pause: float = 0
    resume_at: float = 0
    editors: tuple[str, ...] = ()


class DriftBackoff:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._conflicts: dict[Ref, _Conflict] = {}

    def record_repair(self, ref: Ref, editors: tuple[str, ...]) -> None:
        conflict = self._current().setdefault(ref, _Conflict())
        conflict.rounds += 1
        conflict.editors = editors
        is_controller = not all(map(is_person, editors))
        if conflict.rounds >= (_ROUNDS_WITH_A_CONTROLLER if is_controller else _ROUNDS_WITH_OTHERS):
            conflict.pause = min(conflict.pause * 2 or _FIRST_PAUSE, _LONGEST_PAUSE)
        conflict.resume_at = self._clock() + conflict.pause

    def is_paused(self, ref: Ref) -> bool:
        return ref in self._conflicts and self._clock() < self._conflicts[ref].resume_at

    def contested(self) -> Contested:
        return {ref: conflict.editors for ref, conflict in self._current().items() if conflict.pause}

    def next_turn_in(self) -> float | None:
        """Seconds until a pause ends, or a conflict counts as over."""
        now = self._clock()
        resumes = [each.resume_at for each in self._current().values() if each.pause]
        turns = [at for resume in resumes for at in (resume, resume + _CALM_SECONDS)]
        return min((at - now for at in turns if at > now), default=None)

    def _current(self) -> dict[Ref, _Conflict]:
        now = self._clock()
        self._conflicts = {
            ref: each for ref, each in self._conflicts.items() if now < each.resume_at + _CALM_SECONDS
        }
        return self._conflicts
