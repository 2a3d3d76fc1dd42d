"""`application-connector history` and `rollback`: earlier specs, and the way back to one."""

from typing import Annotated

import typer

from application_connector.commands.shared.options import Context, Kubeconfig, Namespace, Output, ReportFormat
from application_connector.commands.shared.terminal import print_json, show, with_cluster
from application_connector.output import say


def history(
    output: Output = ReportFormat.TEXT,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    namespace: Namespace = None,
) -> None:
    """List the stored revisions, and what each has changed."""
    from application_connector.commands.history.rollback import read_history
    from application_connector.commands.history.view import history_json, history_screen

    found = history_json(with_cluster(kubeconfig, context, read_history)[1])
    if output is ReportFormat.JSON:
        print_json(found)
    else:
        show(history_screen(found))


def rollback(
    to: Annotated[
        str | None,
        typer.Option(
            metavar="REVISION",
            help="A number or a digest from `history`. Default: the latest Ready one with other settings.",
        ),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what it would write.")] = False,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    namespace: Namespace = None,
) -> None:
    """Write an earlier spec back. The certificate, client trust and the domains stay as they are."""
    from application_connector.commands.history.rollback import roll_back
    from application_connector.commands.history.view import rollback_lines

    plan = with_cluster(kubeconfig, context, lambda client: roll_back(client, to, dry_run=dry_run))
    say(*rollback_lines(plan, dry_run=dry_run))
