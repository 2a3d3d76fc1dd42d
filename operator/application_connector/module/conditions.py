"""A condition as the rules return it, with the state that it gives the whole module."""

from dataclasses import dataclass
from typing import Literal

from application_connector.api.reasons import ConditionType, Reason, State
from application_connector.errors import sentence


@dataclass(frozen=True)
class Condition:
    type: ConditionType
    status: bool | None
    """None is Unknown."""
    reason: Reason
    message: str
    state: State = State.READY

    @property
    def status_text(self) -> Literal["True", "False", "Unknown"]:
        return "Unknown" if self.status is None else "True" if self.status else "False"


def fine(type_: ConditionType, message: str) -> Condition:
    return Condition(type_, True, Reason.READY, message)


def waiting(type_: ConditionType, reason: Reason, message: str) -> Condition:
    return Condition(type_, False, reason, message, State.PROCESSING)


def warning(type_: ConditionType, reason: Reason, message: str) -> Condition:
    return Condition(type_, False, reason, message, State.WARNING)


def failed(type_: ConditionType, reason: Reason, message: str) -> Condition:
    return Condition(type_, False, reason, message, State.ERROR)


def unreadable(type_: ConditionType, cause: object) -> Condition:
    message = f"A read failed, so what depends on it stays as it is: {sentence(cause)}"
    return Condition(type_, None, Reason.READ_FAILED, message, State.ERROR)
