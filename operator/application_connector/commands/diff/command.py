"""`application-connector diff`: what the operator would change."""

from pathlib import Path
from typing import Annotated

from application_connector.commands.diff.difference import find_difference
from application_connector.commands.diff.view import as_json, as_text
from application_connector.commands.shared.connection import Connection, with_cluster
from application_connector.commands.shared.helm import find_helm
from application_connector.commands.shared.options import Output, ReportFormat, option
from application_connector.commands.shared.resource_file import read_resource
from application_connector.commands.shared.terminal import print_report


@with_cluster()
def diff(
    cluster: Connection,
    file: Annotated[
        Path | None,
        option("FILE", "An ApplicationConnector, or - for stdin. Default: the live one.", "--file", "-f"),
    ] = None,
    output: Output = ReportFormat.TEXT,
) -> None:
    """Show what the operator would change, and which workloads would restart. Writes nothing."""
    proposed = read_resource(file) if file else None
    difference = cluster.run(find_difference, find_helm(), proposed)
    is_ok = not (difference.changes or difference.has_problems)
    print_report(output, as_json(difference), as_text(difference), is_ok=is_ok)
