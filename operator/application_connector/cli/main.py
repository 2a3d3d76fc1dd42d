"""The program `application-connector`."""

import sys

import typer

from application_connector import __version__
from application_connector.cli import manifests, module, render, run, sandbox
from application_connector.cli.options import COULD_NOT_RUN
from application_connector.errors import ExplainedError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(run.run)
app.command()(sandbox.sandbox)
app.command()(render.render)
app.command()(manifests.manifests)
app.add_typer(module.app, name="module")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def _program(
    version: bool = typer.Option(False, "--version", callback=_print_version, help="Print the version."),
) -> None:
    """Runs and looks after Kyma's Application Connector module."""


def main() -> None:
    try:
        app(prog_name="application-connector")
    except ExplainedError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(COULD_NOT_RUN)
