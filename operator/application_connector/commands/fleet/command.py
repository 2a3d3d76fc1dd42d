"""`application-connector fleet`: settings and Applications defined once, on a hub."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from application_connector.commands.manifests.command import warn_of_default_image
from application_connector.commands.run.command import add_fleet_process
from application_connector.commands.shared.options import (
    NOT_OK,
    Context,
    Kubeconfig,
    Output,
    ReportFormat,
    namespace_option,
)
from application_connector.commands.shared.terminal import print_json, show, with_cluster
from application_connector.fleet import names
from application_connector.output import say

app = typer.Typer(no_args_is_help=True, help="Define settings and Applications once, for many clusters.")

Name = Annotated[str, typer.Argument(help="The cluster's name in the fleet.")]
HubKubeconfig = Annotated[Path, typer.Option(help="An admin's kubeconfig of the hub. It is not stored.")]
HubContext = Annotated[str | None, typer.Option(help="Its context. Default: the current one.")]
HubNamespace = Annotated[str | None, namespace_option(names.HUB_NAMESPACE)]
SyncNamespace = Annotated[str | None, namespace_option(names.SYNC_NAMESPACE)]
Image = Annotated[
    str | None,
    typer.Option(help="The operator's image; without a tag, this version. Default: the one that runs."),
]


@app.command()
def init(
    image: Image = None,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    namespace: HubNamespace = None,
) -> None:
    """Make the current cluster a hub: install the CRDs, RBAC and the controller."""
    from application_connector.fleet.setup import installing, workloads

    chosen = with_cluster(kubeconfig, context, lambda hub: installing.init(hub, image))
    say(f"The hub is installed, with the image {chosen}.")
    say("In each cluster, run: application-connector fleet join NAME --hub-kubeconfig FILE")
    if image is None and chosen == workloads.choose_image(None, None):
        warn_of_default_image()


@app.command()
def join(
    name: Name,
    hub_kubeconfig: HubKubeconfig,
    hub_context: HubContext = None,
    label: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="For policies to select. May be repeated.")
    ] = None,
    allow: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="A further setting that the hub may set. May be repeated."),
    ] = None,
    hub_url: Annotated[
        str | None, typer.Option(help="Where pods reach the hub. Default: as in its kubeconfig.")
    ] = None,
    image: Image = None,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    namespace: SyncNamespace = None,
) -> None:
    """Enrol the current cluster and install its syncer. A repeat replaces --allow, and any labels given."""
    from application_connector.fleet.setup import membership
    from application_connector.kube.credentials import Credentials

    wish = membership.JoinOptions(name, label or (), allow or (), hub_url, image)
    hub = Credentials(hub_kubeconfig, hub_context)
    enrolment = with_cluster(kubeconfig, context, lambda cluster: membership.join(cluster, hub, wish))
    say(f"{name} has joined the hub at {enrolment.server}.")
    if wish.labels:
        say(f"Labels: {', '.join(wish.labels)}")
    say(f"Further settings that the hub may set: {', '.join(enrolment.allowed) or 'none'}")


@app.command()
def leave(
    name: Name,
    hub_kubeconfig: HubKubeconfig,
    hub_context: HubContext = None,
    hub_only: Annotated[
        bool, typer.Option("--hub-only", help="Touch only the hub, as for a cluster that is gone.")
    ] = False,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    namespace: SyncNamespace = None,
) -> None:
    """Revoke the current cluster's access and remove its syncer. What was synced stays."""
    from application_connector.fleet.setup import membership
    from application_connector.kube.client import Client
    from application_connector.kube.credentials import Credentials

    hub_credentials = Credentials(hub_kubeconfig, hub_context)

    async def leaving(cluster: Client | None) -> bool:
        async with Client(hub_credentials, names.FIELD_MANAGER) as hub:
            return await membership.leave(cluster, hub, name)

    was_known = asyncio.run(leaving(None)) if hub_only else with_cluster(kubeconfig, context, leaving)
    say(f"The hub has revoked the access of {name}." if was_known else f"This hub has no cluster {name}.")
    if not hub_only:
        say("The cluster has no syncer now, and keeps what was synced as its own.")


@app.command()
def status(
    output: Output = ReportFormat.TEXT,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    namespace: HubNamespace = None,
) -> None:
    """Show a hub's clusters, policies, waves and overrides. Exits 1 if one is stuck, failing or silent."""
    from application_connector.fleet.overview import read_overview
    from application_connector.fleet.overview_view import fleet_screen

    fleet = with_cluster(kubeconfig, context, read_overview)
    if output is ReportFormat.JSON:
        print_json(fleet.model_dump(mode="json", by_alias=True))
    else:
        show(fleet_screen(fleet))
    if fleet.needs_attention:
        raise typer.Exit(NOT_OK)


add_fleet_process(app, "hub", "Run the controller on the hub.")
add_fleet_process(app, "sync", "Run the syncer of a cluster that has joined.")
