"""The status of the module on one screen."""

from collections.abc import Sequence
from datetime import datetime

from rich.console import Console, Group, RenderableType
from rich.text import Text

from application_connector.api import names
from application_connector.api.reasons import Reason, State
from application_connector.api.status import (
    ApplicationsStatus,
    ClientCounts,
    Component,
    Status,
    StatusCondition,
)
from application_connector.kube.objects import Object, Ref, dig
from application_connector.module.status import stored_status
from application_connector.screen import sections, table

_STATE_STYLES: dict[str, str] = {State.READY: "green", State.ERROR: "red", State.WARNING: "yellow"}
_UNITS = (("d", 86400), ("h", 3600), ("m", 60), ("s", 1))


def is_ready(resource: Object | None) -> bool:
    return (
        resource is not None and stored_status(resource).state == State.READY and not _is_outdated(resource)
    )


def fitted_screen(resource: Object | None, now: datetime, terminal: Console) -> RenderableType:
    """A screen that is redrawn cannot be scrolled, so what does not fit would never be seen."""
    whole = status_screen(resource, now)
    fits = len(terminal.render_lines(whole)) <= terminal.height
    return whole if fits else status_screen(resource, now, is_brief=True)


def status_screen(resource: Object | None, now: datetime, *, is_brief: bool = False) -> RenderableType:
    """A brief one has only the conditions that are not True, and no messages, images or history."""
    if resource is None:
        return Text(f"There is no {names.KIND} in {names.NAMESPACE}; create one to install the module.")
    status = stored_status(resource)
    parts: list[RenderableType] = [_headline(resource, status), _facts(resource, status, now)]

    def add(headers: tuple[str, ...], rows: Sequence[Sequence[RenderableType]]) -> None:
        """A brief table lacks its last column, which is the long one."""
        end = -1 if is_brief else None
        if rows:
            parts.append(table(headers[:end], [row[:end] for row in rows], wrap=("MESSAGE", "IMAGE")))

    conditions = [each for each in status.conditions or [] if not (is_brief and each.status == "True")]
    add(
        ("CONDITION", "STATUS", "SINCE", "REASON", "MESSAGE"),
        [_condition_row(each, status, now) for each in conditions],
    )
    if status.applications and status.applications.problems and not is_brief:
        problems = [(each.application, each.reason, each.message) for each in status.applications.problems]
        if omitted := status.applications.omitted:
            problems.append(("", "", f"There are {omitted} more, which `diagnose` lists."))
        add(("APPLICATION", "PROBLEM", "MESSAGE"), problems)
    add(("COMPONENT", "READY", "IMAGE"), [(c.name, _pods(c), c.image) for c in status.components or []])
    if not is_brief:
        revisions = [
            (r.revision, str(r.generation), r.version, _ago(r.applied_at, now), r.outcome, r.reason)
            for r in status.history or []
        ]
        add(("REVISION", "GENERATION", "VERSION", "APPLIED", "OUTCOME", "REASON"), revisions)
    return sections(*parts)


def _is_outdated(resource: Object) -> bool:
    # The Go manager recorded no generation.
    observed = stored_status(resource).observed_generation
    return observed is not None and observed != resource["metadata"]["generation"]


def _headline(resource: Object, status: Status) -> Group:
    state = Text(status.state or "No status", f"bold {_STATE_STYLES.get(status.state, 'blue')}")
    lines: list[RenderableType] = [Text.assemble(str(Ref.of(resource)), "  ", state)]
    if status.description:
        lines.append(status.description)
    if not status.state or _is_outdated(resource):
        lag = "The operator has not reported on the latest spec; if that lasts, run `diagnose`."
        lines.append(Text(lag, "yellow"))
    return Group(*lines)


def _facts(resource: Object, status: Status, now: datetime) -> RenderableType:
    certificate = None
    if tls := status.tls:
        certificate = f"{names.ISTIO_NAMESPACE}/{tls.secret_name}, from {tls.source or 'no source yet'}"
        if tls.not_after:
            left = f"in {_span(tls.not_after, now)}" if tls.not_after > now else _ago(tls.not_after, now)
            certificate += f", ends {tls.not_after:%Y-%m-%d} ({left})"
    facts = {
        "Gateway": status.gateway_url,
        "Also serves": ", ".join(status.additional_hosts or []),
        "Ingress": status.ingress_address,
        "Certificate": certificate,
        "Applications": _applications(status.applications) if status.applications else None,
        "Clients": _clients(status.clients) if status.clients else None,
        "Rollout": _rollout(dig(resource, "spec", "rollout", default={})),
        "Operator": status.version,
    }
    rows = [(name, value) for name, value in facts.items() if value]
    return table(("NAME", "VALUE"), rows, wrap=["VALUE"], show_header=False)


def _rollout(policy: Object) -> str:
    on_failure = policy.get("onFailure")
    words = [policy.get("paused") and "paused", on_failure and f"on failure: {on_failure}"]
    return ", ".join(filter(None, words))


def _applications(applications: ApplicationsStatus) -> str:
    return f"{applications.total}" + (f", {applications.failing} failing" if applications.failing else "")


def _clients(counts: ClientCounts) -> str:
    active = f"{counts.active} active" + (f" ({counts.expiring} expiring)" if counts.expiring else "")
    others = counts.model_dump(exclude={"active", "expiring"})
    return ", ".join([active, *(f"{count} {state}" for state, count in others.items() if count)])


def _condition_row(condition: StatusCondition, status: Status, now: datetime) -> tuple[str | Text, ...]:
    is_true = condition.status == "True"
    is_harmless = status.state == State.READY or condition.status == "Unknown"
    style = "green" if is_true else "" if is_harmless else _STATE_STYLES.get(status.state, "blue")
    style = "yellow" if condition.reason == Reason.APPLICATION_PROBLEMS else style
    # The headline already shows the description.
    message = "" if is_true or condition.message == status.description else condition.message
    since = _span(now, condition.last_transition_time)
    return condition.type, Text(condition.status, style), since, condition.reason, message


def _pods(component: Component) -> str:
    has_old_pods = component.updated is not None and component.updated < component.ready
    return f"{component.ready}/{component.desired}" + (
        f" ({component.updated} updated)" if has_old_pods else ""
    )


def _ago(moment: datetime, now: datetime) -> str:
    return f"{_span(now, moment)} ago"


def _span(later: datetime, earlier: datetime) -> str:
    seconds = max(0, int((later - earlier).total_seconds()))
    return next((f"{seconds // size}{unit}" for unit, size in _UNITS if seconds >= size), "0s")
