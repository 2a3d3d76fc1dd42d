"""`application-connector catalog list`: the connected APIs and events."""

from application_connector.commands.catalog.listing import read_snapshot, table_lines
from application_connector.commands.shared.connection import Connection, with_cluster
from application_connector.commands.shared.domain import Domain, checked_domain
from application_connector.commands.shared.options import Output, ReportFormat
from application_connector.output import say


@with_cluster()
def list_(cluster: Connection, output: Output = ReportFormat.TEXT, domain: Domain = "") -> None:
    """Print the catalog's records with no server; with -o json, exactly as /api/v1/all has them."""
    snapshot = cluster.run(read_snapshot, domain and checked_domain(domain))
    if output is ReportFormat.JSON:
        for block in snapshot.blocks.values():
            say(*block.text.decode().splitlines())
        return
    say(*table_lines(snapshot))
    if snapshot.blocks:
        hint = "" if domain else " Pass --domain to see the URLs for events."
        unchecked = "Secrets, target systems and client certificates were not checked"
        say(f"{unchecked}; `application-connector diagnose` checks the Secrets.{hint}", stderr=True)
