"""`application-connector validate`: what is wrong with files, before they reach a cluster."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from application_connector.commands.shared.options import (
    NOT_OK,
    Context,
    Kubeconfig,
    Namespace,
    Output,
    ReportFormat,
)
from application_connector.commands.shared.terminal import print_json, with_cluster
from application_connector.errors import ExplainedError
from application_connector.output import say


def validate(
    files: Annotated[
        list[Path] | None,
        typer.Option("--file", "-f", help="A file, a folder, or - for standard input. More may follow."),
    ] = None,
    more: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH]...", help="Further files and folders.")
    ] = None,
    against_cluster: Annotated[
        bool,
        typer.Option(
            "--against-cluster", help="Look in the cluster for Secrets and Applications that the files lack."
        ),
    ] = False,
    output: Output = ReportFormat.TEXT,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    namespace: Namespace = None,
) -> None:
    """Check the module's resource, Applications, clients, policies and their Secrets in files."""
    from application_connector.commands.validate.checks import check_files, read_cluster
    from application_connector.commands.validate.contents import FileContents
    from application_connector.commands.validate.manifest_files import read_manifests
    from application_connector.commands.validate.report import ValidationReport

    if not (paths := [*(files or []), *(more or [])]):
        raise ExplainedError("Name what to validate, as in `validate -f FOLDER`; - is standard input.")
    if (kubeconfig or context) and not against_cluster:
        raise ExplainedError("--kubeconfig and --context have no effect alone; add --against-cluster.")
    report = ValidationReport()
    contents = FileContents(read_manifests(paths, report), report)
    if not (report.checked or report.problems):
        skipped = f" ({report.unchecked[0]})" if report.unchecked else ""
        raise ExplainedError(
            f"There is nothing to validate{skipped}; pass YAML or JSON files with an "
            "ApplicationConnector, Application, ApplicationClient, ConnectorPolicy or Secret."
        )
    cluster = None
    if against_cluster:
        cluster = with_cluster(kubeconfig, context, lambda client: read_cluster(client, contents))
    check_files(contents, cluster, datetime.now(UTC), report)

    if output is ReportFormat.JSON:
        print_json(report.to_json())
    else:
        say(*report.to_lines())
    if report.count:
        raise typer.Exit(NOT_OK)
