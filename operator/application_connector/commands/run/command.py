"""The long-running commands: `run`, which is the operator, `fleet hub` and `fleet sync`."""

import re
from typing import Annotated

import typer

from application_connector.commands.shared.options import (
    Context,
    Kubeconfig,
    LeaderElect,
    LogLevel,
    MetricsAddress,
    ProbeAddress,
)

# The Go manager's other logging flags, so that a Deployment that passes them still starts.
_Ignored = Annotated[str, typer.Option(hidden=True)]
_SWITCHES = ("--leader-elect", "--zap-devel")
_TRUE, _FALSE = ("1", "t", "true"), ("0", "f", "false")


def run(
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    leader_elect: LeaderElect = False,
    health_probe_bind_address: ProbeAddress = ":8081",
    metrics_bind_address: MetricsAddress = ":8080",
    zap_log_level: LogLevel = "info",
    zap_encoder: _Ignored = "",
    zap_stacktrace_level: _Ignored = "",
    zap_time_encoding: _Ignored = "",
    zap_devel: Annotated[bool, typer.Option("--zap-devel", hidden=True)] = False,
) -> None:
    """Run the operator."""
    from application_connector.controller.process import run_manager
    from application_connector.runtime.process import Flags, start

    addresses = health_probe_bind_address, metrics_bind_address
    start(run_manager, Flags(kubeconfig, context, *addresses, zap_log_level, leader_elect))


def add_fleet_process(app: typer.Typer, name: str, summary: str) -> None:
    @app.command(name, help=summary)
    def command(
        kubeconfig: Kubeconfig = None,
        context: Context = None,
        leader_elect: LeaderElect = False,
        health_probe_bind_address: ProbeAddress = ":8081",
        metrics_bind_address: MetricsAddress = ":8080",
        zap_log_level: LogLevel = "info",
    ) -> None:
        from application_connector.fleet.processes import run_hub, run_syncer
        from application_connector.runtime.process import Flags, start

        addresses = health_probe_bind_address, metrics_bind_address
        flags = Flags(kubeconfig, context, *addresses, zap_log_level, leader_elect)
        start(run_hub if name == "hub" else run_syncer, flags)


def from_go_spelling(arguments: list[str]) -> list[str]:
    """Go also takes `-flag` for `--flag`, and a value after a switch: `--leader-elect=true`."""
    spelt = []
    for argument in arguments:
        flag, equals, value = re.sub("^-(?=[a-z]{2})", "--", argument).partition("=")
        if flag not in _SWITCHES or value.lower() not in (*_TRUE, *_FALSE):
            spelt.append(flag + equals + value)
        elif value.lower() in _TRUE:
            spelt.append(flag)
    return spelt
