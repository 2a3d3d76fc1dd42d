"""`application-connector diagnose`: which link of the chain is broken, and what to do."""

from typing import TYPE_CHECKING

import typer

from application_connector.commands.shared.options import (
    NOT_OK,
    Context,
    Kubeconfig,
    Namespace,
    Output,
    ReportFormat,
)
from application_connector.commands.shared.terminal import print_json, progress, show, with_cluster

if TYPE_CHECKING:
    from application_connector.commands.diagnose.chain import Diagnosis


def diagnose(
    output: Output = ReportFormat.TEXT,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    namespace: Namespace = None,
) -> None:
    """Check each link from the operator to every Application, and give a remedy for each broken one."""
    from application_connector.commands.diagnose.chain import diagnose_cluster

    diagnosis = with_cluster(kubeconfig, context, lambda client: diagnose_cluster(client, progress()))
    report_diagnosis(diagnosis, output)


def report_diagnosis(diagnosis: "Diagnosis", output: ReportFormat) -> None:
    """Prints it, and exits with 1 if it has a problem."""
    from application_connector.commands.diagnose.view import diagnosis_screen
    from application_connector.commands.shared.findings import Level

    if output is ReportFormat.JSON:
        print_json(diagnosis.to_json())
    else:
        show(diagnosis_screen(diagnosis))
    if diagnosis.count(Level.PROBLEM):
        raise typer.Exit(NOT_OK)
