"""`application-connector history` and `rollback`: earlier specs, and the way back to one."""

from typing import Annotated

import typer

from application_connector.commands.history.rollback import read_history, roll_back
from application_connector.commands.history.view import history_json, history_screen, rollback_lines
from application_connector.commands.shared.connection import Connection, with_cluster
from application_connector.commands.shared.options import Output, ReportFormat, option
from application_connector.commands.shared.terminal import print_report
from application_connector.output import say


@with_cluster()
def history(cluster: Connection, output: Output = ReportFormat.TEXT) -> None:
    """List the stored revisions, and what each has changed."""
    found = history_json(cluster.run(read_history)[1])
    print_report(output, found, [history_screen(found)])


@with_cluster()
def rollback(
    cluster: Connection,
    to: Annotated[
        str | None,
        option(
            "REVISION",
            "A number or a digest from `history`. Default: the latest Ready one with other settings.",
        ),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what it would write.")] = False,
) -> None:
    """Write an earlier spec back. The certificate, client trust and the domains stay as they are."""
    plan = cluster.run(roll_back, to, dry_run=dry_run)
    say(*rollback_lines(plan, dry_run=dry_run))
