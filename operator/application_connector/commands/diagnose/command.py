"""`application-connector diagnose`: which link of the chain is broken, and what to do."""

from application_connector.commands.diagnose.chain import diagnose_cluster
from application_connector.commands.diagnose.view import report_diagnosis
from application_connector.commands.shared.connection import Connection, with_cluster
from application_connector.commands.shared.options import Output, ReportFormat
from application_connector.commands.shared.terminal import progress


@with_cluster()
def diagnose(cluster: Connection, output: Output = ReportFormat.TEXT) -> None:
    """Check each link from the operator to every Application, and give a remedy for each broken one."""
    report_diagnosis(cluster.run(diagnose_cluster, progress()), output)
