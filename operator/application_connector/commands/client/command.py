"""`application-connector client`: the certificates with which external systems send events."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from application_connector.commands.diagnose.command import report_diagnosis
from application_connector.commands.shared.options import (
    NOT_OK,
    Context,
    Kubeconfig,
    Namespace,
    Output,
    ReportFormat,
)
from application_connector.commands.shared.terminal import (
    ask_password,
    print_json,
    print_yaml,
    show,
    with_cluster,
)
from application_connector.errors import ExplainedError
from application_connector.output import OutputError, say

app = typer.Typer(no_args_is_help=True, help="Issue, list, revoke and test the certificates of systems.")

ConnectTo = Annotated[
    str | None, typer.Option(metavar="HOST:PORT", help="Where to connect, instead of asking DNS.")
]
Timeout = Annotated[int, typer.Option(metavar="SECONDS", min=1, max=3600, help="How long to wait.")]


@app.command()
def issue(
    application: Annotated[str, typer.Argument(metavar="APP", help="The Application that it speaks for.")],
    output: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the system's files.")],
    csr: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A request of a system that keeps its own key.")
    ] = None,
    days: Annotated[int, typer.Option(help="How long it is valid.")] = 365,
    p12: Annotated[
        bool,
        typer.Option("--p12", help="Also write client.p12, with a password from standard input or a prompt."),
    ] = False,
    connect_to: ConnectTo = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Write the files, and print the object instead of storing it.")
    ] = False,
    timeout: Timeout = 60,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    namespace: Namespace = None,
) -> None:
    """Make a certificate for a system, wait until it is trusted, and print a curl command that uses it."""
    from application_connector.commands.client import folder as files
    from application_connector.commands.client.endpoint import Address, curl_command
    from application_connector.commands.client.issue import (
        check_arguments,
        find_destination,
        make_client,
        store,
    )
    from application_connector.errors import when
    from application_connector.kube.objects import Ref
    from application_connector.pki.client_keys import check_password, new_key, requested_key

    check_arguments(application, days)
    if csr and p12:
        raise ExplainedError("With --csr the key stays with the system, so there is no --p12; leave one out.")
    address = None if connect_to is None else Address.parse(connect_to)
    folder = files.ClientFolder(output)
    # Beside a request may lie its own key. Any other old file would pass for a part of the new client.
    by_key = files.ISSUER if csr else files.KEY
    folder.require_absent([files.CERTIFICATE, by_key, files.KEY_STORE, files.SERVER_CA, files.EVENTS_URL])
    requested = requested_key(csr) if csr else None
    destination = with_cluster(kubeconfig, context, lambda client: find_destination(client, application))
    password = check_password(ask_password("password of client.p12", confirm=True)) if p12 else None
    issued = make_client(destination, requested or new_key(), days, password)

    ref, until = Ref.of(issued.obj), when(issued.not_after)
    if dry_run:
        folder.write(issued.files)
        try:
            print_yaml([issued.obj])
        except BaseException as error:
            folder.remove()
            if isinstance(error, OutputError):
                raise ExplainedError(f"Cannot print {ref} ({error.cause}); nothing was kept.") from error
            raise
        lines = [f"{ref} is not stored. Once you apply it, it is trusted until {until}."]
    else:
        with_cluster(kubeconfig, context, lambda client: store(client, issued, folder, timeout))
        lines = [f"{ref} is Active, and valid until {until}."]
    lines.append(f"Wrote {', '.join(issued.files)} to {output}.")
    if not destination.server_ca:
        lines.append(
            f"There is no {files.SERVER_CA}, because {destination.why_no_ca}. A public CA needs none; get a "
            "private one from the cluster's administrator, and pass it to curl with --cacert."
        )
    lines.append(f"Send an event{', with the path of your key after --key' if csr else ''}:")
    lines.append(curl_command(destination.url, output, address, has_ca=bool(destination.server_ca)))
    say(*lines, stderr=dry_run)


@app.command("list")
def list_(
    application: Annotated[str | None, typer.Option(metavar="APP", help="Only this Application's.")] = None,
    expiring: Annotated[
        str | None,
        typer.Option(metavar="SPAN", help="Only those that end within it, such as 30d. Exits 1 if any do."),
    ] = None,
    output: Output = ReportFormat.TEXT,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    namespace: Namespace = None,
) -> None:
    """Show the clients, with their state and when they expire."""
    from application_connector.commands.client.clients import list_clients
    from application_connector.commands.client.listing import ListedClient, clients_table, parse_span

    now = datetime.now(UTC)
    horizon = None if expiring is None else now + parse_span(expiring)
    stored = with_cluster(kubeconfig, context, lambda client: list_clients(client, application))
    listed = [ListedClient.of(each, now) for each in stored]
    if horizon:
        listed = [each for each in listed if each.expires_by(horizon)]
    if output is ReportFormat.JSON:
        print_json({"clients": [each.to_json() for each in listed]})
    elif listed:
        show(clients_table(listed))
    else:
        say(f"No client expires within {expiring}." if stored else "Found no client.")
    if horizon and listed:
        raise typer.Exit(NOT_OK)


@app.command()
def revoke(
    name: Annotated[
        str | None, typer.Argument(help="The ApplicationClient, as `client list` names it.")
    ] = None,
    application: Annotated[str | None, typer.Option(metavar="APP", help="All of this Application's.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the revoked objects instead of storing them.")
    ] = False,
    timeout: Timeout = 60,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    namespace: Namespace = None,
) -> None:
    """Cut a system off for good, also on open connections, and wait until the operator has acted."""
    from application_connector.commands.client import clients
    from application_connector.kube.objects import Ref

    if (name is None) == (application is None):
        raise ExplainedError("Name either one client, or an Application with --application.")
    clients.check_name(name or application or "")
    selected = with_cluster(kubeconfig, context, lambda client: clients.select(client, name, application))
    if dry_run:
        print_yaml(map(clients.as_revoked, selected))
        return
    with_cluster(kubeconfig, context, lambda client: clients.revoke(client, selected, timeout))
    for each in selected:
        say(f"{Ref.of(each)} is Revoked.")


@app.command("test")
def probe_(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="What `client issue` has written.")],
    connect_to: ConnectTo = None,
    key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The system's key. Default: client.key in DIR.")
    ] = None,
    url: Annotated[str | None, typer.Option(help="Where events go. Default: events-url.txt in DIR.")] = None,
    timeout: Timeout = 10,
    output: Output = ReportFormat.TEXT,
) -> None:
    """Connect as the system would, and name the first broken link. Needs no cluster, and sends no event."""
    from application_connector.commands.client.endpoint import Address
    from application_connector.commands.client.probe import probe, read_folder

    address = None if connect_to is None else Address.parse(connect_to)
    diagnosis = probe(read_folder(folder, key, url), address, timeout)
    report_diagnosis(diagnosis, output)
