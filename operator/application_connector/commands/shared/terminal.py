"""What the commands that talk to a cluster share: the connection, input, output and progress."""

import asyncio
import json
import sys
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import typer

from application_connector.errors import printable
from application_connector.output import say

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.progress import Progress

    from application_connector.kube.client import Client
    from application_connector.kube.objects import Object

T = TypeVar("T")


def with_cluster(kubeconfig: Path | None, context: str | None, work: Callable[["Client"], Awaitable[T]]) -> T:
    from application_connector.api import names
    from application_connector.kube.client import Client
    from application_connector.kube.credentials import Credentials

    # Outside the event loop, where Ctrl-C could not interrupt a credential plugin.
    credentials = Credentials(kubeconfig, context)

    async def connected() -> T:
        # The operator's own field manager, so that a preview or a restore merges as its writes do.
        async with Client(credentials, names.FIELD_MANAGER) as client:
            return await work(client)

    return asyncio.run(connected())


def show(*parts: "RenderableType") -> None:
    from application_connector.screen import Screen

    Screen().show(*parts)


def progress() -> "Progress":
    """Bars on standard error that vanish when done; nothing unless that is a terminal."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    from application_connector.screen import Screen

    errors = Screen(stderr=True)
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn())
    return Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)


def ask_hidden(prompt: str, *, confirm: bool) -> str:
    return str(typer.prompt(printable(prompt), hide_input=True, confirmation_prompt=confirm, err=True))


def ask_password(what: str, *, confirm: bool = False) -> str:
    from application_connector.commands.app.credentials import LONGEST_PASSWORD, password_from

    if sys.stdin and sys.stdin.isatty():
        typed = ask_hidden(what.capitalize(), confirm=confirm)
        return password_from(typed.encode(errors="surrogateescape"), what)
    return password_from(sys.stdin.buffer.read(LONGEST_PASSWORD + 1) if sys.stdin else b"", what)


def print_json(value: object, *, indent: int | None = 2) -> None:
    """In ASCII with escapes, like the YAML, so that `say` changes no value."""
    say(*json.dumps(value, indent=indent).splitlines())


def print_yaml(objects: Iterable["Object"]) -> None:
    from application_connector.kube.documents import dump_documents

    say(*dump_documents(objects).splitlines())
