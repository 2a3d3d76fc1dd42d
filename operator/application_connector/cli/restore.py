"""`application-connector restore`: brings a backup back."""

from pathlib import Path
from typing import Annotated

import typer

from application_connector.cli.backup import ask_passphrase, one_bar
from application_connector.cli.options import FINDING, Context, Kubeconfig, Output, ReportFormat
from application_connector.cli.terminal import print_json, show, with_cluster


def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="What `backup` has written.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check and report, and change nothing.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Also replace objects that differ.")] = False,
    output: Output = ReportFormat.TEXT,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
) -> None:
    """Create what a backup holds and the cluster lacks. It is safe to repeat."""
    from application_connector.kube.client import Client
    from application_connector.support.backup.file import unpack
    from application_connector.support.backup.plan import Step, plan_restore
    from application_connector.support.backup.restore import Restore
    from application_connector.support.backup.view import restore_json, restore_lines

    header, contents = unpack(file, ask_passphrase)

    has_secrets = header.encryption is not None

    async def work(client: Client) -> tuple[list[Step], list[str]]:
        with one_bar() as bar:
            plan = await plan_restore(client, contents, bar, has_secrets=has_secrets, overwrite=overwrite)
            restoring = Restore(client, plan, bar)
            await restoring.check()
            if not dry_run:
                await restoring.run()
        return plan.steps, restoring.notes + plan.notes

    steps, notes = with_cluster(kubeconfig, context, work)
    if output is ReportFormat.JSON:
        print_json(restore_json(header, steps, notes, dry_run=dry_run))
    else:
        show(*restore_lines(header, steps, notes, dry_run=dry_run))
    if any(step.is_left_undone for step in steps):
        raise typer.Exit(FINDING)
