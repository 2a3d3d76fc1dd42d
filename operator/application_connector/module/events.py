"""The Events of a pass: changed conditions, repairs and a takeover."""

from application_connector.api import names
from application_connector.api.clients import ClientState
from application_connector.api.reasons import ConditionType, Reason, State
from application_connector.engine.changeset import Action, ChangeSet, ChangeSetEntry
from application_connector.engine.fields import describe, outermost
from application_connector.errors import listing, sentence, when
from application_connector.kube import kinds
from application_connector.kube.errors import ApiError
from application_connector.kube.events import Event
from application_connector.kube.objects import Object, Ref
from application_connector.module.adoption.preserved_fields import explain_preserved
from application_connector.module.conditions import Condition
from application_connector.module.inventory import PersistedState
from application_connector.module.status import stored_status
from application_connector.module.trust.clients import EXPIRING, JudgedClient


def transitions(resource: Object, conditions: list[Condition]) -> tuple[Event, ...]:
    """An Event for each condition whose status or reason is not the stored one."""
    earlier = {each.type: (each.status, each.reason) for each in stored_status(resource).conditions or []}
    return tuple(
        Event(
            each.reason,
            f"{each.type} is {each.status_text}: {each.message}",
            is_warning=each.state in (State.ERROR, State.WARNING)
            or (each.type == ConditionType.APPLICATIONS and not each.status),
        )
        for each in conditions
        if earlier.get(each.type) != (each.status_text, each.reason)
    )


def change_events(changes: ChangeSet) -> tuple[Event, ...]:
    events = []
    for entry in changes:
        if entry.action == Action.CREATED and entry.ref.kind == kinds.SECRET and not entry.change:
            events.append(Event("ClientCACopied", f"Copied the client CA to {entry.ref}."))
        if entry.action == Action.REPLACING:
            events.append(Event("Recreated", f"Recreating {entry.ref}, because {entry.detail}.", True))
        if entry.is_repair:
            events.append(Event("DriftRepaired", _describe_repair(entry), is_warning=True))
    return tuple(events)


def adoption_events(state: PersistedState) -> list[Event]:
    adopted = [Event("Adopted", "Took over the installation of the Go manager.")] if state.adopted else []
    return adopted + [Event("FieldKept", text, True) for text in explain_preserved(state.preserved_fields)]


def client_events(client: JudgedClient) -> list[Event]:
    """For an ApplicationClient whose status has just changed."""
    if client.state in (None, ClientState.PENDING):
        return []
    if client.message == EXPIRING and client.certificate:
        end = when(client.certificate.validity.not_after)
        return [Event(Reason.EXPIRING, f"{Ref.of(client.obj)} is valid until {end}. {EXPIRING}", True)]
    is_warning = client.state in (ClientState.EXPIRED, ClientState.INVALID)
    return [Event(str(client.state), f"{Ref.of(client.obj)} is {client.state}: {client.message}", is_warning)]


def status_refused(error: ApiError) -> Event:
    # Before Kubernetes 1.33, a stored spec that the CRD no longer accepts blocks every write of the status.
    remedy = (
        "correct that field" if any(each.startswith("spec") for each in error.fields) else "allow that write"
    )
    message = f"The status is out of date, because the API server refuses it; {remedy}: {sentence(error)}"
    return Event("StatusRefused", message, is_warning=True)


def _describe_repair(entry: ChangeSetEntry) -> str:
    change = entry.change
    if change is None or change.live is None:
        return f"Restored {entry.ref}, which was deleted."
    who = listing(list(change.editors)) if change.editors else "someone who left no field manager"
    removed = (
        f", and removed {listing([describe(path) for path in outermost(change.added)])}"
        if change.added
        else ""
    )
    return f"Restored {entry.ref} after an edit by {who}{removed}; change the {names.KIND} instead."
