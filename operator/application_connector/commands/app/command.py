"""`application-connector app`: an external system, and the APIs that workloads call on it."""

from collections.abc import Awaitable, Callable, Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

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
from application_connector.output import say

if TYPE_CHECKING:
    from application_connector.commands.app.options import ApiOptions
    from application_connector.kube.client import Client
    from application_connector.kube.objects import Object

T = TypeVar("T")

app = typer.Typer(no_args_is_help=True, help="Register an external system and its APIs.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="The Application's name.")]
Api = Annotated[str, typer.Argument(metavar="API", help='The API\'s name, such as "Sales Orders".')]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Print the objects for git, and write nothing.")]


@app.command()
def create(
    name: Name,
    dry_run: DryRun = False,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    namespace: Namespace = None,
) -> None:
    """Create an Application. It is safe to repeat."""
    from application_connector.api.problems import ProblemReason
    from application_connector.commands.app.edits import conflicts_of
    from application_connector.commands.app.store import create_application

    applications, is_new = _writing(
        kubeconfig, context, lambda client: create_application(client, name, dry_run=dry_run)
    )
    notes = [each.message for each in conflicts_of(name, applications.values(), ProblemReason.NAME_CONFLICT)]
    if dry_run:
        _print_for_git(applications[name], notes)
    else:
        say(
            f"Created the Application {name}." if is_new else f"The Application {name} exists already.",
            *notes,
        )


@app.command()
def add_api(
    name: Name,
    api: Api,
    url: Annotated[str, typer.Option(metavar="URL", help="Where the gateway sends the calls.")],
    basic: Annotated[
        str | None, typer.Option(metavar="USER", help="Log in with this user and a password.")
    ] = None,
    oauth: Annotated[
        str | None, typer.Option(metavar="CLIENT_ID", help="Get a token, with a client secret or --cert.")
    ] = None,
    token_url: Annotated[str | None, typer.Option(metavar="URL", help="Where --oauth gets it.")] = None,
    cert: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A client certificate, PEM or DER.")
    ] = None,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="Its private key.")] = None,
    csrf_url: Annotated[str | None, typer.Option(metavar="URL", help="Where to fetch a CSRF token.")] = None,
    parameters: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="YAML or JSON with `headers` and `queryParameters` for each call."),
    ] = None,
    dry_run: DryRun = False,
    show_secrets: Annotated[
        bool, typer.Option("--show-secrets", help="With --dry-run, also print the Secrets, unencrypted.")
    ] = False,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    namespace: Namespace = None,
) -> None:
    """Add an API, or update it. A password or client secret comes from standard input or a prompt."""
    from application_connector.commands.app.edits import ApplicationEdit, find_api, new_application, with_api
    from application_connector.commands.app.options import ApiName, ApiOptions
    from application_connector.commands.app.reports import api_reports
    from application_connector.commands.app.store import ApiWriter, edited, read_applications
    from application_connector.commands.app.view import change_lines
    from application_connector.errors import listing
    from application_connector.module import refs
    from application_connector.pki.key_pairs import key_pair_from

    if (cert is None) != (key is None):
        raise ExplainedError("--cert and --key belong together; pass both, even if one file holds the two.")
    if show_secrets and not dry_run:
        raise ExplainedError("--show-secrets only changes what --dry-run prints; pass both, or neither.")
    options = ApiOptions(
        ApiName(name, api), url, basic, oauth, token_url, csrf_url, bool(cert), bool(parameters)
    )
    from_files = key_pair_from(cert, key, datetime.now(UTC)) if cert and key else {}
    from_files |= _read_parameters(parameters) if parameters else {}

    def edit(application: "Object", others: "list[Object]") -> ApplicationEdit:
        return with_api(application, options, others)

    applications, notes = with_cluster(kubeconfig, context, read_applications), []
    if dry_run and name not in applications:
        applications[name] = new_application(name)
        notes.append(f"The cluster has no Application {name}, so this is a new one.")
    # Before the prompt, so that nobody types a password only to be refused.
    preview = edited(applications, name, edit)
    if dry_run:
        left_out = [
            f"{refs.module_secret(secret)}, with the keys {listing(list(keys))}, is left out; "
            "--show-secrets prints it."
            for secret, keys in options.secret_keys.items()
            if not show_secrets
        ]
        secrets = _secrets(options, from_files) if show_secrets else None
        _print_for_git(preview.application, notes + preview.notes + left_out, secrets)
        return

    secrets = _secrets(options, from_files)
    change = _writing(
        kubeconfig, context, lambda client: ApiWriter(client, options.name).store(edit, secrets)
    )
    done = (
        "Added" if not find_api(change.before, options.name) else "Updated" if change.has_changed else "Kept"
    )
    [report] = (each for each in api_reports(change.edit.application) if each["service"] == api)
    say(
        f'{done} the API "{api}" of {name}{"" if change.has_changed else ", which is up to date"}.',
        f"Workloads call: {report['gatewayUrl']}",
        *change_lines(change),
    )


@app.command()
def remove_api(
    name: Name,
    api: Api,
    dry_run: DryRun = False,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    namespace: Namespace = None,
) -> None:
    """Remove an API, and the Secrets that `add-api` made for it."""
    from application_connector.applications.secrets import secret_names
    from application_connector.commands.app.edits import ApplicationEdit, without_api
    from application_connector.commands.app.options import ApiName
    from application_connector.commands.app.store import ApiWriter, edited, read_applications
    from application_connector.commands.app.view import change_lines
    from application_connector.errors import shown
    from application_connector.module import refs

    api_name = ApiName(name, api)
    absent = ExplainedError(
        f"The Application {name} has no API {shown(api)}; `application-connector app show {name}` lists them."
    )

    def edit(application: "Object", _: object) -> ApplicationEdit:
        return without_api(application, api_name)

    if dry_run:
        applications = with_cluster(kubeconfig, context, read_applications)
        if (after := edited(applications, name, edit).application) == applications[name]:
            raise absent
        dropped = sorted(secret_names(applications[name].get("spec")) - secret_names(after.get("spec")))
        _print_for_git(after, [f"It no longer uses {refs.module_secret(secret)}." for secret in dropped])
        return
    change = _writing(kubeconfig, context, lambda client: ApiWriter(client, api_name).store(edit))
    if not change.has_changed:
        raise absent
    say(f'Removed the API "{api}" of {name}.', *change_lines(change))


@app.command("list")
def list_(
    output: Output = ReportFormat.TEXT,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    namespace: Namespace = None,
) -> None:
    """List the Applications, with where each comes from and how many APIs and clients it has."""
    from application_connector.commands.app.reports import list_report
    from application_connector.commands.app.view import list_screen

    report = with_cluster(kubeconfig, context, list_report)
    if output is ReportFormat.JSON:
        print_json(report)
    else:
        show(list_screen(report))


@app.command("show")
def show_(
    name: Name,
    output: Output = ReportFormat.TEXT,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    namespace: Namespace = None,
) -> None:
    """Show an Application's URLs, clients and problems."""
    from application_connector.commands.app.reports import show_report
    from application_connector.commands.app.view import show_screen
    from application_connector.commands.shared.findings import Level

    report = with_cluster(kubeconfig, context, lambda client: show_report(client, name))
    if output is ReportFormat.JSON:
        print_json(report)
    else:
        show(*show_screen(report))
    if any(each["level"] == Level.PROBLEM for each in report["problems"]):
        raise typer.Exit(NOT_OK)


def _writing(kubeconfig: Path | None, context: str | None, work: Callable[["Client"], Awaitable[T]]) -> T:
    from application_connector.commands.app.store import FIELD_MANAGER

    def as_the_user(client: "Client") -> Awaitable[T]:
        # The operator takes what its own field manager wrote for its own.
        client.field_manager = FIELD_MANAGER
        return work(client)

    return with_cluster(kubeconfig, context, as_the_user)


def _secrets(options: "ApiOptions", from_files: dict[str, str]) -> "list[Object]":
    from application_connector.commands.app.store import new_secret

    values = {"username": options.user or "", "clientId": options.client_id or ""} | from_files
    if options.credentials_type == "Basic":
        values["password"] = ask_password("password")
    elif options.credentials_type == "OAuth":
        values["clientSecret"] = ask_password("client secret")
    return [
        new_secret(name, {key: values[key] for key in keys}) for name, keys in options.secret_keys.items()
    ]


def _read_parameters(path: Path) -> dict[str, str]:
    from application_connector.commands.app.credentials import decode, parameters_from
    from application_connector.kube.documents import UnreadableError, parse_documents
    from application_connector.pki.files import MAX_BYTES

    # Not by its path, which may be a value that was meant for the file.
    source = "the file of --parameters"
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise UnreadableError("it is larger than a Secret can be; pass a file with only the parameters")
        return parameters_from(parse_documents(decode(content, source.capitalize())), source)
    except OSError as error:
        raise ExplainedError(f"Cannot read {source}: {error.strerror}; pass a YAML or JSON file.") from None
    except UnreadableError as error:
        raise ExplainedError(f"Cannot read {source}: {error}.") from None


def _print_for_git(
    application: "Object", notes: Iterable[str], secrets: "list[Object] | None" = None
) -> None:
    from application_connector.commands.app.edits import for_git

    objects = [*(secrets or []), for_git(application, may_show_secrets=secrets is not None)]
    print_yaml(objects)
    say(*notes, stderr=True)
