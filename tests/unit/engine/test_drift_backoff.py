import pytest

from application_connector.engine.drift_backoff import DriftBackoff
from application_connector.kube import kinds

REF = kinds.SERVICE.named("gateway", "ns")


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.mark.parametrize(("editors", "rounds"), [(("argocd",), 5), (("kubectl-edit",), 60), ((), 60)])
def test_people_get_more_rounds_than_a_controller(editors, rounds):
    backoff = DriftBackoff(Clock())
    for _ in range(rounds - 1):
        backoff.record_repair(REF, editors)
    assert not backoff.is_paused(REF)
    assert backoff.next_turn_in() is None

    backoff.record_repair(REF, editors)
    assert backoff.is_paused(REF)
    assert backoff.contested() == {REF: editors}


def test_the_pause_doubles_up_to_a_cap_and_a_calm_ends_the_fight():
    backoff = DriftBackoff(clock := Clock())
    pauses = []
    for _ in range(14):
        backoff.record_repair(REF, ("argocd",))
        pauses.append(backoff.next_turn_in() or 0)
        clock.now += pauses[-1]
    assert pauses == [0, 0, 0, 0, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300]

    clock.now += backoff.next_turn_in()
    assert backoff.contested() == {}


def test_repairs_far_apart_are_no_fight():
    backoff = DriftBackoff(clock := Clock())
    for _ in range(20):
        backoff.record_repair(REF, ("argocd",))
        clock.now += 60
    assert backoff.contested() == {}
    assert not backoff.is_paused(REF)
