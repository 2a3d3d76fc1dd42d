"""`application-connector diff`: what the operator would change."""

from pathlib import Path
from typing import Annotated

import typer

from application_connector.commands.shared.helm import find_helm
from application_connector.commands.shared.options import (
    NOT_OK,
    Context,
    Kubeconfig,
    Namespace,
    Output,
    ReportFormat,
)
from application_connector.commands.shared.terminal import print_json, show, with_cluster


def diff(
    file: Annotated[
        Path | None,
        typer.Option(
            "--file", "-f", help="An ApplicationConnector, or - for standard input. Default: the stored one."
        ),
    ] = None,
    output: Output = ReportFormat.TEXT,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    namespace: Namespace = None,
) -> None:
    """Show what the operator would change, and which workloads would restart. Writes nothing."""
    from application_connector.commands.diff.difference import find_difference
    from application_connector.commands.diff.view import as_json, as_text
    from application_connector.commands.shared.resource_file import read_resource

    proposed = read_resource(file) if file else None
    difference = with_cluster(
        kubeconfig, context, lambda client: find_difference(client, find_helm(), proposed)
    )
    if output is ReportFormat.JSON:
        print_json(as_json(difference))
    else:
        show(*as_text(difference))
    if difference.changes or difference.has_problems:
        raise typer.Exit(NOT_OK)
