"""Every command of the program."""

import typer

from application_connector import __version__
from application_connector.commands.app.command import app as app_commands
from application_connector.commands.backup import command as backup
from application_connector.commands.catalog import command as catalog
from application_connector.commands.client import command as client
from application_connector.commands.diagnose import command as diagnose
from application_connector.commands.diff import command as diff
from application_connector.commands.fleet import command as fleet
from application_connector.commands.gather import command as gather
from application_connector.commands.handback import command as handback
from application_connector.commands.history import command as history
from application_connector.commands.manifests import command as manifests
from application_connector.commands.render import command as render
from application_connector.commands.run import command as run
from application_connector.commands.sandbox import command as sandbox
from application_connector.commands.status import command as status
from application_connector.commands.validate import command as validate
from application_connector.output import say

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(run.run)
app.command()(sandbox.sandbox)
app.command()(render.render)
app.command()(validate.validate)
app.command()(manifests.manifests)
app.add_typer(manifests.module, name="module")
app.add_typer(catalog.app, name="catalog")
app.command()(status.status)
app.command()(diff.diff)
app.command()(history.history)
app.command()(history.rollback)
app.command()(diagnose.diagnose)
app.command()(gather.gather)
app.command()(backup.backup)
app.command()(backup.restore)
app.command()(handback.handback)
app.add_typer(app_commands, name="app")
app.add_typer(fleet.app, name="fleet")
app.add_typer(client.app, name="client")


def _print_version(wanted: bool) -> None:
    if wanted:
        say(__version__)
        raise typer.Exit


@app.callback()
def _program(
    version: bool = typer.Option(False, "--version", callback=_print_version, help="Print the version."),
) -> None:
    """Runs and looks after Kyma's Application Connector module."""
