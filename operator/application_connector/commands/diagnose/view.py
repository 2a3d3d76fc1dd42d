"""A diagnosis for people."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from application_connector.commands.diagnose.chain import Diagnosis
from application_connector.commands.shared.findings import Level

_MOST_RESULTS = 20
_STYLES = {Level.PROBLEM: "bold red", Level.UNKNOWN: "dim", Level.NOTE: "yellow", Level.OK: "green"}


def diagnosis_screen(diagnosis: Diagnosis) -> RenderableType:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(no_wrap=True, style="bold")
    table.add_column(overflow="fold")
    for name, results in diagnosis.checks.items():
        for result in results[:_MOST_RESULTS]:
            table.add_row(Text(result.level, _STYLES[result.level]), name, result.message)
        if more := results[_MOST_RESULTS:]:
            table.add_row("", name, f"And {len(more)} more, which `-o json` lists.")
    return Group(table, "", summary(diagnosis))


def summary(diagnosis: Diagnosis) -> str:
    problems = diagnosis.count(Level.PROBLEM)
    if problems > 1:
        return f"Found {problems} problems; mend the first one first, since later links depend on it."
    return "Found 1 problem." if problems else "Found no problem."
