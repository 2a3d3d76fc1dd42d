"""A diagnosis for people."""

import typer
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from application_connector.commands.diagnose.chain import Diagnosis
from application_connector.commands.shared.findings import Level
from application_connector.commands.shared.options import NOT_OK, ReportFormat
from application_connector.commands.shared.terminal import print_json, show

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


def report_diagnosis(diagnosis: Diagnosis, output: ReportFormat) -> None:
    """Prints it, and exits with 1 if it has a problem."""
    if output is ReportFormat.JSON:
        print_json(diagnosis.to_json())
    else:
        show(diagnosis_screen(diagnosis))
    if diagnosis.count(Level.PROBLEM):
        raise typer.Exit(NOT_OK)
