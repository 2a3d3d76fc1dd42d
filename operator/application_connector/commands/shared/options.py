"""Options and exit statuses that the commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from application_connector.api import names
from application_connector.errors import ExplainedError

NOT_OK = 1
COULD_NOT_RUN = 2
# As a shell reports SIGPIPE, which is how kubectl ends under `| head`.
CLOSED_PIPE = 141


class ReportFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


Output = Annotated[ReportFormat, typer.Option("--output", "-o", help="For people, or for programs.")]
Kubeconfig = Annotated[
    Path | None,
    typer.Option(help="The kubeconfig file. Default: KUBECONFIG, ~/.kube/config, or the pod's account."),
]
Context = Annotated[str | None, typer.Option(help="The kubeconfig context. Default: the current one.")]


def namespace_option(only: str) -> Any:
    """kubectl's -n. The namespace is fixed, so another is refused rather than ignored."""

    def check(given: str | None) -> None:
        if given and given != only:
            raise ExplainedError(
                f"This command works in the namespace {only}, and cannot in {given!r}; pass -n {only}, or "
                "leave it out."
            )

    summary = f"As for kubectl. It can only be {only}, whatever the context says."
    return typer.Option("--namespace", "-n", callback=check, help=summary)


Namespace = Annotated[str | None, namespace_option(names.NAMESPACE)]

LeaderElect = Annotated[bool, typer.Option("--leader-elect", help="Write only while holding the Lease.")]
ProbeAddress = Annotated[str, typer.Option(help="Where /healthz and /readyz are served; 0 for nowhere.")]
MetricsAddress = Annotated[str, typer.Option(help="Where /metrics is served; 0 for nowhere.")]
LogLevel = Annotated[str, typer.Option(help="debug, info, warn or error.")]
