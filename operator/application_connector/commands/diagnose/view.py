"""A diagnosis for people."""

from rich.console import RenderableType
from rich.text import Text

from application_connector.commands.diagnose.chain import Diagnosis
from application_connector.commands.shared.findings import Level
from application_connector.commands.shared.options import ReportFormat
from application_connector.commands.shared.terminal import print_report
from application_connector.screen import sections, table

_MOST_RESULTS = 20
_STYLES = {Level.PROBLEM: "bold red", Level.UNKNOWN: "dim", Level.NOTE: "yellow", Level.OK: "green"}


def diagnosis_screen(diagnosis: Diagnosis) -> RenderableType:
    rows: list[tuple[RenderableType, ...]] = []
    for name, findings in diagnosis.checks.items():
        check = Text(name, "bold")
        rows += [(Text(f.level, _STYLES[f.level]), check, f.message) for f in findings[:_MOST_RESULTS]]
        if more := findings[_MOST_RESULTS:]:
            rows.append(("", check, f"And {len(more)} more, which `-o json` lists."))
    return sections(
        table(("LEVEL", "CHECK", "MESSAGE"), rows, wrap=["MESSAGE"], show_header=False), summary(diagnosis)
    )


def summary(diagnosis: Diagnosis) -> str:
    problems = diagnosis.count(Level.PROBLEM)
    if problems > 1:
        return f"Found {problems} problems; fix the first one first, since later checks depend on it."
    return "Found 1 problem." if problems else "Found no problem."


def report_diagnosis(diagnosis: Diagnosis, output: ReportFormat) -> None:
    is_ok = not diagnosis.count(Level.PROBLEM)
    print_report(output, diagnosis.to_json(), [diagnosis_screen(diagnosis)], is_ok=is_ok)
