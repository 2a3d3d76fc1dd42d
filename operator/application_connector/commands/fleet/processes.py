"""`application-connector fleet hub` and `sync`. Apart from the rest, so that their pods load less."""

from collections.abc import Callable, Coroutine

from application_connector.commands.shared import options
from application_connector.fleet.processes import run_hub, run_syncer
from application_connector.runtime.process import Flags, start


def _command(main: Callable[[Flags], Coroutine[None, None, None]]) -> Callable[..., None]:
    def command(
        kubeconfig: options.Kubeconfig = None,
        context: options.Context = None,
        leader_elect: options.LeaderElect = False,
        health_probe_bind_address: options.ProbeAddress = ":8081",
        metrics_bind_address: options.MetricsAddress = ":8080",
        zap_log_level: options.LogLevel = "info",
    ) -> None:
        addresses = health_probe_bind_address, metrics_bind_address
        start(main, Flags(kubeconfig, context, *addresses, zap_log_level, leader_elect))

    return command


hub, sync = _command(run_hub), _command(run_syncer)
