"""`application-connector diagnose`: which link of the chain is broken, and what to do."""

from typing import TYPE_CHECKING

import typer

from application_connector.cli.options import FINDING, Context, Kubeconfig, Output, ReportFormat
from application_connector.cli.terminal import print_json, progress, show, with_cluster

if TYPE_CHECKING:
    from application_connector.kube.client import Client
    from application_connector.support.diagnose.chain import Diagnosis


def diagnose(
    output: Output = ReportFormat.TEXT, kubeconfig: Kubeconfig = None, context: Context = None
) -> None:
    """Check each link from the operator to every Application, and give a remedy for each broken one."""
    from application_connector.support.diagnose.results import Level
    from application_connector.support.diagnose.view import diagnosis_screen

    diagnosis = with_cluster(kubeconfig, context, _diagnose)
    if output is ReportFormat.JSON:
        print_json(diagnosis.to_json())
    else:
        show(diagnosis_screen(diagnosis))
    if diagnosis.count(Level.PROBLEM):
        raise typer.Exit(FINDING)


async def _diagnose(client: "Client") -> "Diagnosis":
    from application_connector.support.cached_reader import CachedReader
    from application_connector.support.diagnose.chain import walk
    from application_connector.support.diagnose.context import check_context

    reader = CachedReader(client)
    with progress() as bars:
        diagnosis = await walk(
            await check_context(reader), lambda checks: bars.track(checks, description="Checking")
        )
    # Half a diagnosis could pass for a clean one.
    if reader.failures:
        raise next(iter(reader.failures.values()))
    return diagnosis
