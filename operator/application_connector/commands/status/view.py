"""The status of the module on one screen."""

from collections.abc import Iterable
from datetime import datetime

from rich.console import Console, Group, RenderableType
from rich.table import Table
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
    if conditions := [each for each in status.conditions or [] if not (is_brief and each.status == "True")]:
        headers = ("CONDITION", "STATUS", "SINCE", "REASON", *(() if is_brief else ("MESSAGE",)))
        parts.append(
            _table(headers, [_condition_row(each, status, now)[: len(headers)] for each in conditions])
        )
    if status.applications and status.applications.problems and not is_brief:
        problems = [(each.application, each.reason, each.message) for each in status.applications.problems]
        if omitted := status.applications.omitted:
            problems.append(("", "", f"There are {omitted} more, which `diagnose` lists."))
        parts.append(_table(("APPLICATION", "PROBLEM", "MESSAGE"), problems))
    if status.components:
        counts = [(each.name, _pods(each), each.image) for each in status.components]
        headers = ("COMPONENT", "READY", *(() if is_brief else ("IMAGE",)))
        parts.append(_table(headers, [row[: len(headers)] for row in counts]))
    if status.history and not is_brief:
        revisions = [
            (
                each.revision,
                str(each.generation),
                each.version,
                _ago(each.applied_at, now),
                each.outcome,
                each.reason,
            )
            for each in status.history
        ]
        parts.append(_table(("REVISION", "GENERATION", "VERSION", "APPLIED", "OUTCOME", "REASON"), revisions))
    return Group(*parts)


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


def _facts(resource: Object, status: Status, now: datetime) -> Table:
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
    return _table(("", ""), [(name, value) for name, value in facts.items() if value])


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


def _table(headers: tuple[str, ...], rows: Iterable[tuple[str | Text, ...]]) -> Table:
    table = Table(box=None, pad_edge=False, show_header=any(headers), title=" ")
    for header in headers:
        table.add_column(header, overflow="fold", no_wrap=header not in ("MESSAGE", "IMAGE", ""))
    for row in rows:
        table.add_row(*row)
    return table


def _ago(moment: datetime, now: datetime) -> str:
    return f"{_span(now, moment)} ago"


def _span(later: datetime, earlier: datetime) -> str:
    seconds = max(0, int((later - earlier).total_seconds()))
    return next((f"{seconds // size}{unit}" for unit, size in _UNITS if seconds >= size), "0s")
