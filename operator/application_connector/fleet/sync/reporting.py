"""Builds the statuses that a syncer sends to the hub. No I/O."""

from collections.abc import Collection

from application_connector.api.reasons import ConditionType, State
from application_connector.fleet import names
from application_connector.fleet.items import MODULE, SECRET
from application_connector.fleet.models import AssignmentSpec, AssignmentStatus, ItemState, ItemStatus
from application_connector.fleet.sync.accepted import Accepted, ItemResult, blocked, failed
from application_connector.fleet.sync.reconciler import PassResult
from application_connector.kube.objects import Object, condition, dig

_WORST_FIRST = (ItemState.FAILED, ItemState.BLOCKED, ItemState.OVERRIDDEN, ItemState.SHADOWED)
_MAX_REASON_LENGTH = 500
_UNLISTED = "The hub no longer lists it, and has no record of its removal, so it stays."
_HUB_IS_BEHIND = (
    "The cluster has a later assignment than this, as after a restore of the hub, and keeps that until the "
    "policy changes."
)
_VALUE_IS_BEHIND = (
    "The cluster has a later value than the hub, as after a restore of the hub, and keeps it; put the "
    f"present value into the hub's Secret, or remove its annotation {names.VALUE_SINCE_ANNOTATION} to send "
    "the earlier one."
)


def module_state(resource: Object | None) -> str:
    """Processing until the operator has seen the current generation, so a stale Ready does not count."""
    if resource is None:
        return "NotInstalled"
    is_current = dig(resource, "status", "observedGeneration") == resource["metadata"]["generation"]
    return str(dig(resource, "status", "state")) if is_current else State.PROCESSING


def assignment_status(
    assignment: Object, stored: Accepted | None, last_pass: PassResult, outdated_secrets: Collection[str]
) -> AssignmentStatus | None:
    """None until a pass has acted on this assignment."""
    name, generation = assignment["metadata"]["name"], assignment["metadata"]["generation"]
    offered, acted_on = AssignmentSpec.model_validate(assignment["spec"]), last_pass.policies.get(name)
    if stored is None:
        done = AssignmentStatus(
            observed_generation=generation, applied_revision=offered.revision, state=ItemState.APPLIED
        )
        return done if offered.released else None
    if acted_on is None or acted_on.issued_at != stored.issued_at:
        return None

    outdated = {f"{SECRET}/{each}" for each in outdated_secrets}
    listed = {} if acted_on.released else acted_on.items
    items = [_status(key, _result_for(name, key, last_pass, key in outdated)) for key in listed]
    dropped = (key for key in (*acted_on.to_delete, *acted_on.items) if key not in last_pass.winners)
    items += [_status(key, last_pass.results[key]) for key in dropped if key in last_pass.results]
    if offered.issued_at < stored.issued_at and offered.revision != stored.revision:
        items.insert(0, _status("Assignment", blocked(_HUB_IS_BEHIND)))
    states = {item.state for item in items}
    ready = condition(last_pass.resource, ConditionType.READY)
    state = module_state(last_pass.resource)
    is_ready = ready.get("status") == "True" and state in (State.READY, State.WARNING)
    if state == State.ERROR:
        items.append(_status(MODULE, failed(f"{ready.get('reason')}: {ready.get('message')}")))
    return AssignmentStatus(
        observed_generation=generation,
        applied_revision=acted_on.revision,
        state=next((each for each in _WORST_FIRST if each in states), ItemState.APPLIED),
        module_state=state,
        ready_since=ready["lastTransitionTime"] if is_ready else None,
        items=sorted(items, key=lambda item: item.item),
    )


def _result_for(policy: str, key: str, last_pass: PassResult, is_outdated: bool) -> ItemResult:
    if (winner := last_pass.winners[key]) != policy:
        return ItemResult(ItemState.SHADOWED, f"The policy {winner} sets it too, and wins.")
    result = last_pass.results[key]
    if result.state == ItemState.APPLIED and is_outdated:
        return blocked(_VALUE_IS_BEHIND)
    if result.state == ItemState.APPLIED and last_pass.policies[policy].items[key].is_unlisted:
        return ItemResult(result.state, _UNLISTED)
    return result


def _status(key: str, result: ItemResult) -> ItemStatus:
    reason = result.reason and result.reason[:_MAX_REASON_LENGTH]
    return ItemStatus(item=key, state=result.state, reason=reason)
