"""`fleet hub` and `fleet sync`: the two processes."""

import asyncio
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
        from application_connector.runtime.footprint import shrink_footprint

        shrink_footprint()
        from application_connector.fleet import processes
        from application_connector.kube.credentials import Credentials
        from application_connector.runtime.logs import configure_logs

        configure_logs(zap_log_level)
        credentials = Credentials(kubeconfig, context)
        options = processes.Options(
            credentials, leader_elect, health_probe_bind_address, metrics_bind_address
        )
        asyncio.run(processes.run_hub(options) if name == "hub" else processes.run_syncer(options))

    command.__name__, command.__doc__ = name, summary
    return command


hub = _process("hub", "Run the controller on the hub.")
sync = _process("sync", "Run the syncer of a cluster that has joined.")
