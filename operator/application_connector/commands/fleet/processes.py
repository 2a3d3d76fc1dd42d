"""`application-connector fleet hub` and `sync`. Apart from the rest, so that their pods load less."""

from collections.abc import Callable, Coroutine

from application_connector.commands.shared.options import (
    Context,
    Kubeconfig,
    LeaderElect,
    LogLevel,
    MetricsAddress,
    ProbeAddress,
)
from application_connector.fleet.processes import run_hub, run_syncer
from application_connector.runtime.process import Flags, start


def _command(main: Callable[[Flags], Coroutine[None, None, None]]) -> Callable[..., None]:
    def command(
        kubeconfig: Kubeconfig = None,
        context: Context = None,
        leader_elect: LeaderElect = False,
        health_probe_bind_address: ProbeAddress = ":8081",
        metrics_bind_address: MetricsAddress = ":8080",
        zap_log_level: LogLevel = "info",
    ) -> None:
        addresses = health_probe_bind_address, metrics_bind_address
        start(main, Flags(kubeconfig, context, *addresses, zap_log_level, leader_elect))

    return command


hub, sync = _command(run_hub), _command(run_syncer)
