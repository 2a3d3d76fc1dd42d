"""Ten minutes with nothing to do, and a restart."""

import time

import psutil

from benchmarks.rig import Row, resident_mib
from tests.harness.waiting import eventually

MINUTES = 10
BESIDE = "the Go manager applies 32 objects every 2 minutes"


def measure(rig):
    module = rig.module("--leader-elect")
    cluster, operator = module.cluster, module.operator
    time.sleep(5)

    def cpu_seconds():
        return sum(psutil.Process(operator.pid).cpu_times()[:4])

    def writes():
        return sum(each.resource != "leases" for each in cluster.writes())

    cluster.mark()
    before = cpu_seconds()
    time.sleep(MINUTES * 60)
    share, while_idle = (cpu_seconds() - before) / (MINUTES * 60), writes()
    memory = resident_mib(operator.pid)

    cluster.mark()
    operator.stop()
    operator.start("--leader-elect").wait_until_ready()
    eventually(lambda: operator.metric("application_connector_passes_total", outcome="success"))
    time.sleep(5)

    idle = f"{MINUTES} idle minutes"
    return [
        Row(f"{idle}: writes but the Lease", str(while_idle), BESIDE, str(while_idle), "0", not while_idle),
        Row(f"{idle}: CPU", f"{share:.2%} of a core", "", f"{share:.2%}", "under 0.5%", share < 0.005),
        Row(f"{idle}: memory", f"{memory:.1f} MiB", "", f"{memory:.0f} MiB", "at most 90 MiB", memory <= 90),
        Row("A restart: writes but the Lease", str(writes()), "", str(writes()), "0", not writes()),
    ]
