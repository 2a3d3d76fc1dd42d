"""The program `application-connector`."""

import os
import sys
from typing import NoReturn

import typer

from application_connector.commands.run import command as run
from application_connector.commands.shared.options import CLOSED_PIPE, COULD_NOT_RUN
from application_connector.errors import ExplainedError, sentence
from application_connector.output import OutputError, guarded_streams, say

TRACEBACK_VARIABLE = "APPLICATION_CONNECTOR_TRACEBACK"


def main() -> None:
    with guarded_streams():
        _run_command()


def _run_command() -> None:
    arguments, name = sys.argv[1:], "application-connector"
    if arguments[:1] == ["run"]:
        # The operator starts sooner and stays smaller without the other commands.
        app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
        app.command()(run.run)
        arguments, name = run.from_go_spelling(arguments[1:]), f"{name} run"
    else:
        from application_connector.commands.program import app
        from application_connector.commands.shared.signals import clean_up_on_termination

        clean_up_on_termination()
    try:
        app(arguments, prog_name=name)
    except ExplainedError as error:
        if isinstance(error, OutputError) and error.is_closed_pipe:
            sys.exit(CLOSED_PIPE)
        _give_up(sentence(error))
    except Exception as error:
        if os.environ.get(TRACEBACK_VARIABLE):
            raise
        _give_up(
            f"This is a bug ({type(error).__name__}); report it, with what {TRACEBACK_VARIABLE}=1 prints."
        )


def _give_up(why: str) -> NoReturn:
    say(f"Error: {why}", stderr=True)
    sys.exit(COULD_NOT_RUN)
