"""Options and exit statuses that the commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from application_connector.errors import ExplainedError

NOT_OK = 1
COULD_NOT_RUN = 2
# As a shell reports SIGPIPE, which is how kubectl ends under `| head`.
CLOSED_PIPE = 141


class ReportFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


Output = Annotated[
    ReportFormat, typer.Option("--output", "-o", metavar="text|json", help="The output format.")
]
Kubeconfig = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Default: KUBECONFIG, ~/.kube/config, or the pod's ServiceAccount."),
]
Context = Annotated[
    str | None, typer.Option(metavar="NAME", help="The kubeconfig context. Default: the current one.")
]
LeaderElect = Annotated[bool, typer.Option("--leader-elect", help="Write only while holding the Lease.")]
ProbeAddress = Annotated[
    str, typer.Option(metavar="ADDRESS", help="Serves /healthz and /readyz; 0 disables it.")
]
MetricsAddress = Annotated[str, typer.Option(metavar="ADDRESS", help="Serves /metrics; 0 disables it.")]
LogLevel = Annotated[str, typer.Option(metavar="LEVEL", help="debug, info, warn or error.")]


def namespace_option(only: str) -> Any:
    """kubectl's -n. The namespace is fixed, so another is refused rather than ignored."""

    def check(value: str | None) -> None:
        if value and value != only:
            raise ExplainedError(
                f"This command works in the namespace {only}, and cannot in {value!r}; pass -n {only}, or "
                "leave it out."
            )

    summary = f"As for kubectl. It can only be {only}, whatever the context says."
    return typer.Option("--namespace", "-n", metavar="NAME", callback=check, help=summary)
