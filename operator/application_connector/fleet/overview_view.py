"""`fleet status` for people. No I/O."""

from collections.abc import Sequence

from rich.console import RenderableType
from rich.text import Text

from application_connector.errors import printable
from application_connector.fleet import names
from application_connector.fleet.overview import Overview
from application_connector.screen import sections, table

_MAX_NAMES = 5
_FAILURES = ("Silent", "Error", "Halted", "Refused", "Blocked", "Failed")
_STYLES = {"Ready": "green", "Complete": "green"} | dict.fromkeys(_FAILURES, "red")
_LONG_COLUMNS = ("LABELS", "DESCRIPTION", "WAITING FOR", "REASON", "PROBLEM")


def fleet_screen(fleet: Overview) -> RenderableType:
    clusters = [
        (
            each.name,
            _state(each.state),
            each.version or "-",
            f"{max(0, (fleet.time - each.heard_at).total_seconds()):.0f}s ago" if each.heard_at else "never",
            ",".join(f"{key}={value}" for key, value in sorted(each.labels.items())),
        )
        for each in fleet.clusters
    ]
    policies = [
        (
            p.name,
            _state(p.state),
            p.revision or "-",
            f"{p.clusters.ready}/{p.clusters.selected}",
            p.description,
        )
        for p in fleet.policies
    ]
    waves = [
        (
            policy.name,
            str(wave.wave),
            f"{len(wave.clusters) - len(wave.waiting_for)}/{len(wave.clusters)}",
            _first_few(wave.waiting_for),
        )
        for policy in fleet.policies
        for wave in policy.waves
    ]
    items = [(o.cluster, o.policy, o.item, _state(o.state), o.reason or "") for o in fleet.overrides]
    problems = [(policy.name, problem) for policy in fleet.policies for problem in policy.problems]
    return sections(
        _table(("CLUSTER", "STATE", "VERSION", "HEARD", "LABELS"), clusters)
        or "No cluster has joined; run `fleet join` in one.",
        _table(("POLICY", "STATE", "REVISION", "READY", "DESCRIPTION"), policies)
        or f"There is no {names.POLICY.name} in {names.HUB_NAMESPACE}.",
        _table(("POLICY", "WAVE", "READY", "WAITING FOR"), waves),
        _table(("CLUSTER", "POLICY", "ITEM", "STATE", "REASON"), items),
        _table(("POLICY", "PROBLEM"), problems),
    )


def _table(headers: Sequence[str], rows: Sequence[Sequence[RenderableType]]) -> RenderableType | None:
    return table(headers, rows, wrap=_LONG_COLUMNS) if rows else None


def _state(state: str) -> Text:
    return Text(printable(state), _STYLES.get(state, ""))


def _first_few(clusters: list[str]) -> str:
    more = f" and {len(clusters) - _MAX_NAMES} more" if len(clusters) > _MAX_NAMES else ""
    return ", ".join(clusters[:_MAX_NAMES]) + more
