"""`application-connector catalog`: the connected APIs and events."""

from functools import partial
from typing import Annotated

import typer

from application_connector.commands.shared.options import (
    Context,
    Kubeconfig,
    LogLevel,
    MetricsAddress,
    Namespace,
    Output,
    ProbeAddress,
    ReportFormat,
)
from application_connector.commands.shared.terminal import with_cluster
from application_connector.errors import ExplainedError
from application_connector.output import say

app = typer.Typer(no_args_is_help=True, help="The connected APIs and events, each with a URL that works.")

Domain = Annotated[
    str,
    typer.Option(help="The module's status.domainName. Without it, events have no URL.", show_default=False),
]


@app.command()
def serve(
    bind_address: Annotated[str, typer.Option(help="Where the catalog is served.")] = ":8080",
    domain: Domain = "",
    health_probe_bind_address: ProbeAddress = "0",
    metrics_bind_address: MetricsAddress = "0",
    zap_log_level: LogLevel = "info",
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    namespace: Namespace = None,
) -> None:
    """Serve the catalog over HTTP."""
    from application_connector.catalog.process import run_catalog
    from application_connector.runtime.process import Flags, start

    flags = Flags(kubeconfig, context, health_probe_bind_address, metrics_bind_address, zap_log_level)
    start(partial(run_catalog, bind_address, _cleaned(domain)), flags)


@app.command("list")
def list_records(
    output: Output = ReportFormat.TEXT,
    domain: Domain = "",
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    namespace: Namespace = None,
) -> None:
    """Print the same records with no server; with -o json, exactly as /api/v1/all has them."""
    from application_connector.catalog.listing import read_snapshot, table_lines

    snapshot = with_cluster(kubeconfig, context, partial(read_snapshot, _cleaned(domain)))
    if output is ReportFormat.JSON:
        for block in snapshot.blocks.values():
            say(*block.text.decode().splitlines())
        return
    say(*table_lines(snapshot))
    if snapshot.blocks:
        hint = "" if domain else " Pass --domain to see the URLs for events."
        unchecked = "Secrets, target systems and client certificates were not checked"
        say(f"{unchecked}; `application-connector diagnose` checks the Secrets.{hint}", stderr=True)


def _cleaned(domain: str) -> str:
    from application_connector.api.domains import clean_domain

    try:
        return domain and clean_domain(domain)
    except ValueError as error:
        raise ExplainedError(f"--domain {error}") from error
