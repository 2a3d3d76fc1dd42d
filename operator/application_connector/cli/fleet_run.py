"""`fleet hub` and `fleet sync`: the two processes."""

from collections.abc import Callable

from application_connector.cli.options import (
    Context,
    Kubeconfig,
    LeaderElect,
    LogLevel,
    MetricsAddress,
    ProbeAddress,
)


def _process(name: str, summary: str) -> Callable[..., None]:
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

    command.__name__, command.__doc__ = name, summary
    return command


hub = _process("hub", "Run the controller on the hub.")
sync = _process("sync", "Run the syncer of a cluster that has joined.")
