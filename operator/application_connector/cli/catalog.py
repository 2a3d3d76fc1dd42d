"""`application-connector catalog`: the connected APIs and events."""

from functools import partial
from typing import Annotated

import typer

from application_connector.cli.options import (
    Context,
    Kubeconfig,
    LogLevel,
    MetricsAddress,
    Output,
    ProbeAddress,
    ReportFormat,
)
from application_connector.cli.terminal import with_cluster

app = typer.Typer(no_args_is_help=True, help="The connected APIs and events, each with a URL that works.")


@app.command()
def serve(
    bind_address: Annotated[str, typer.Option(help="Where the catalog is served.")] = ":8080",
    health_probe_bind_address: ProbeAddress = "0",
    metrics_bind_address: MetricsAddress = "0",
    zap_log_level: LogLevel = "info",
    kubeconfig: Kubeconfig = None,
    context: Context = None,
) -> None:
    """Serve the catalog over HTTP."""
    from application_connector.catalog.process import run_catalog
    from application_connector.runtime.process import Flags, start

    flags = Flags(kubeconfig, context, health_probe_bind_address, metrics_bind_address, zap_log_level)
    start(partial(run_catalog, bind_address), flags)


@app.command("list")
def list_records(
    output: Output = ReportFormat.TEXT, kubeconfig: Kubeconfig = None, context: Context = None
) -> None:
    """Print the same records with no server; with -o json, exactly as /api/v1/all has them."""
    from application_connector.catalog.listing import as_table, read_snapshot
    from application_connector.catalog.snapshot import Query

    lines = b"".join(with_cluster(kubeconfig, context, read_snapshot).answer(Query()).chunks()).decode()
    if output is ReportFormat.JSON:
        print(lines, end="")
    else:
        print(as_table(lines))
