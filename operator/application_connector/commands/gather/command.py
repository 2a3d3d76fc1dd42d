"""`application-connector gather`: one archive for a support ticket."""

from pathlib import Path
from typing import Annotated

import typer

from application_connector.commands.shared.options import Context, Kubeconfig, Namespace
from application_connector.commands.shared.terminal import progress, with_cluster
from application_connector.output import say


def gather(
    output: Annotated[Path, typer.Option(metavar="FILE", help="The archive to write, a .tar.gz.")],
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    namespace: Namespace = None,
) -> None:
    """Collect objects, Events, logs and the diagnosis for a support ticket, without credentials."""
    from application_connector.commands.diagnose.view import summary
    from application_connector.commands.gather import archive as gathering
    from application_connector.commands.shared.atomic import write_atomically

    with write_atomically(output) as file, progress() as bars:
        found = with_cluster(kubeconfig, context, lambda client: gathering.gather(client, file, bars))
    lines = [f"Wrote {output}. Objects: {found.objects}, Events: {found.events}, logs: {found.logs}."]
    if found.unread:
        lines.append(f"Not everything could be read; unread.txt in the archive lists what ({found.unread}).")
    say(*lines, summary(found.diagnosis))
