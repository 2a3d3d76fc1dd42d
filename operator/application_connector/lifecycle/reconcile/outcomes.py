"""What to say of objects that are not as they should be."""

from application_connector.api import names
from application_connector.api.reasons import ConditionType, Reason, State
from application_connector.engine.changeset import Action, ChangeSetEntry
from application_connector.errors import sentence
from application_connector.kube import kinds
from application_connector.kube.objects import Ref
from application_connector.lifecycle.conditions import Condition, failed, listing, warning

_INSTALLED = ConditionType.INSTALLED


def judge_install(
    unfinished: list[ChangeSetEntry], contested: dict[Ref, tuple[str, ...]]
) -> Condition | None:
    if failures := _failures(unfinished):
        is_optional = all(entry.ref.kind == kinds.NETWORK_POLICY for entry in failures)
        reason = Reason.OPTIONAL_OBJECTS_FAILED if is_optional else Reason.APPLY_FAILED
        return failed(_INSTALLED, reason, _describe_failures("reconcile", failures))
    if pending := [entry for entry in unfinished if entry.ref not in contested]:
        return Condition(_INSTALLED, None, Reason.VERIFICATION, _describe_pending(pending), State.PROCESSING)
    if contested:
        rivals = sorted({rival for each in contested.values() for rival in each}) or ["Something"]
        message = (
            f"{listing(rivals)} keeps changing {listing(sorted(map(str, contested)))}, so repairs have "
            f"slowed down; stop it, or put its change into the {names.KIND}."
        )
        return warning(ConditionType.READY, Reason.CONTESTED, message)
    return None


def judge_uninstall(unfinished: list[ChangeSetEntry]) -> Condition:
    if failures := _failures(unfinished):
        return failed(_INSTALLED, Reason.DELETION_FAILED, _describe_failures("delete", failures))
    message = _describe_pending(unfinished) if unfinished else "The module is removed."
    return Condition(_INSTALLED, None, Reason.DELETION, message, State.DELETING)


def _failures(entries: list[ChangeSetEntry]) -> list[ChangeSetEntry]:
    return [entry for entry in entries if entry.action == Action.FAILED]


def _describe_failures(verb: str, failures: list[ChangeSetEntry]) -> str:
    others = [str(entry.ref) for entry in failures[1:]]
    also = f" (nor {listing(others, most=3)})" if others else ""
    return f"Cannot {verb} {failures[0].ref}{also}, and will keep trying: {sentence(failures[0].detail)}"


def _describe_pending(pending: list[ChangeSetEntry]) -> str:
    blocking = [entry for entry in pending if entry.action != Action.DEFERRED] or pending
    return f"Waiting for the deletion of {listing([f'{each.ref} ({each.detail})' for each in blocking])}."
