"""`application-connector catalog serve`. Apart from `list`, so that its pod loads no more than it needs."""

from functools import partial
from typing import Annotated

from application_connector.api import names
from application_connector.catalog.process import run_catalog
from application_connector.commands.shared.domain import Domain, checked_domain
from application_connector.commands.shared.options import (
    Context,
    Kubeconfig,
    LogLevel,
    MetricsAddress,
    ProbeAddress,
    namespace_option,
    option,
)
from application_connector.runtime.process import Flags, start


def serve(
    bind_address: Annotated[str, option("ADDRESS", "Where the catalog is served.")] = ":8080",
    domain: Domain = "",
    health_probe_bind_address: ProbeAddress = "0",
    metrics_bind_address: MetricsAddress = "0",
    zap_log_level: LogLevel = "info",
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    namespace: Annotated[str | None, namespace_option(names.NAMESPACE)] = None,
) -> None:
    """Serve the catalog over HTTP."""
    flags = Flags(kubeconfig, context, health_probe_bind_address, metrics_bind_address, zap_log_level)
    start(partial(run_catalog, bind_address, domain and checked_domain(domain)), flags)
