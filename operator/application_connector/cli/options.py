"""Options and exit statuses that the commands share."""

from pathlib import Path
from typing import Annotated

import typer

FINDING = 1
COULD_NOT_RUN = 2

Kubeconfig = Annotated[
    Path | None,
    typer.Option(help="The kubeconfig file. Default: KUBECONFIG, the pod's account, or ~/.kube/config."),
]
Context = Annotated[str | None, typer.Option(help="The kubeconfig context. Default: the current one.")]
