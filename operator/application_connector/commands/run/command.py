"""`application-connector run`: the operator."""

from typing import Annotated

import typer

from application_connector.commands.shared import options
from application_connector.controller.process import run_manager
from application_connector.runtime.process import Flags, start

# The Go manager's other logging flags, so that a Deployment that passes them still starts.
_Ignored = Annotated[str, typer.Option(hidden=True)]


def run(
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
    leader_elect: options.LeaderElect = False,
    health_probe_bind_address: options.ProbeAddress = ":8081",
    metrics_bind_address: options.MetricsAddress = ":8080",
    zap_log_level: options.LogLevel = "info",
    zap_encoder: _Ignored = "",
    zap_stacktrace_level: _Ignored = "",
    zap_time_encoding: _Ignored = "",
    zap_devel: Annotated[bool, typer.Option("--zap-devel", hidden=True)] = False,
) -> None:
    """Run the operator."""
    addresses = health_probe_bind_address, metrics_bind_address
    start(run_manager, Flags(kubeconfig, context, *addresses, zap_log_level, leader_elect))
