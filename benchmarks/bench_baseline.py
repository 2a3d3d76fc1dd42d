"""What every cluster pays, beside release 2.1.0 from git. Each has a control plane, and they take turns."""

import compileall
import itertools
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil

from application_connector.api import names
from application_connector.engine.inventory import parse_inventory
from application_connector.kube import kinds
from application_connector.module import refs
from benchmarks.rig import Row, answered_at, drift, furnish, ratio_row, repair_seconds, repairs, resident_mib
from tests.harness.released import check_out
from tests.harness.waiting import eventually

BASELINE = "2.1.0"
# Looking while the work is under way would take the CPU from it.
UNDISTURBED_SECONDS = 1
# Both releases renew every watch each 110 s, so three times.
IDLE_SECONDS, MEMORY_SAMPLES = 330, 3
PASSES = "application_connector_passes_total"

_timeouts = itertools.count(101)


def measure(rig):
    release = check_out(Path(rig.enter_context(TemporaryDirectory())), BASELINE)
    # As that release's image runs it.
    compileall.compile_dir(release.folder / "operator", quiet=1, optimize=2)
    modules = rig.connector(), rig.connector(release, PYTHONOPTIMIZE="2")

    def compare(work, seconds_of, rounds, at_most):
        ours, theirs = zip(*([seconds_of(each) for each in modules] for _ in range(rounds)), strict=True)
        return ratio_row(f"{work}, median of {rounds}", ours, BASELINE, theirs, at_most)

    return [
        compare("Resource created until its objects are applied", install_seconds, 9, 1.25),
        compare("Spec edit until the Deployment has it", edit_seconds, 41, 1.6),
        compare("Drift until repaired", repair_seconds, 101, 1.1),
        compare("Process start until its first repair", start_seconds, 15, 1.3),
        *idle_rows(modules),
    ]


def install_seconds(module):
    cluster, operator = module.cluster, module.operator
    operator.kill()
    cluster.reset()
    furnish(cluster)
    operator.start("--leader-elect").wait_until_ready()
    eventually(lambda: operator.metric(PASSES))
    time.sleep(UNDISTURBED_SECONDS)

    written = first_writes(module, module.create)
    # The Secrets wait for the issuer, which is simulated.
    installed = [
        ref for ref in parse_inventory(cluster[refs.INVENTORY]["data"]["objects"]) if ref.kind != kinds.SECRET
    ]
    return max(written[ref.kind.plural, ref.name] for ref in installed)


def edit_seconds(module):
    """A new value each time, which no cache has."""
    written = first_writes(
        module, lambda: module.set_spec(appGateway={"proxyTimeout": f"{next(_timeouts)}s"})
    )
    return written["deployments", names.GATEWAY]


def first_writes(module, act):
    """For each object, the seconds from `act` until the operator's first write to it is answered."""
    module.cluster.mark()
    started = time.time()
    act()
    time.sleep(UNDISTURBED_SECONDS)
    module.wait_until_settled()
    accepted = [each for each in reversed(module.cluster.writes()) if each.code and each.code < 300]
    return {(each.resource, each.name): answered_at(each) - started for each in accepted}


def start_seconds(module):
    module.operator.stop()
    drift(module.cluster)
    time.sleep(UNDISTURBED_SECONDS)
    module.cluster.mark()
    started = time.time()
    module.operator.start("--leader-elect")
    time.sleep(2 * UNDISTURBED_SECONDS)
    eventually(lambda: module.container(names.GATEWAY)["image"] != "drifted:1")
    module.wait_until_settled()
    return (
        answered_at(next(each for each in repairs(module.cluster) if each.resource == "deployments"))
        - started
    )


def idle_rows(modules):
    def cpu_seconds(module):
        return sum(psutil.Process(module.operator.pid).cpu_times()[:4])

    # So that the memory is that of a process that has done some work.
    for module in modules:
        edit_seconds(module)
    time.sleep(10)
    before = [(module.cluster.mark(), cpu_seconds(module)) for module in modules]
    samples = []
    for _ in range(MEMORY_SAMPLES):
        time.sleep(IDLE_SECONDS / MEMORY_SAMPLES)
        samples.append([resident_mib(module.operator.pid) for module in modules])
    spent = [(cpu_seconds(module) - cpu) * 1000 for module, (_, cpu) in zip(modules, before, strict=True)]
    asked = [module.cluster.requests(mark) for module, (mark, _) in zip(modules, before, strict=True)]
    memory, their_memory = map(median, zip(*samples, strict=True))
    writes = sum(each.is_write and each.resource != "leases" for each in asked[0])
    idle = f"{IDLE_SECONDS} idle seconds"

    def row(what, unit, ours, theirs, at_most):
        beside, ratio = f"{BASELINE}: {theirs:.0f}{unit}", ours / theirs
        return Row(
            f"{idle}: {what}",
            f"{ours:.0f}{unit}",
            beside,
            f"{ratio:.2f}x",
            f"at most {at_most}x",
            ratio <= at_most,
        )

    beside = f"{BASELINE}: {their_memory:.1f} MiB"
    return [
        row("requests", "", *map(len, asked), 1.1),
        row("CPU", " ms", *spent, 1.1),
        Row(
            f"{idle}: memory, median of {MEMORY_SAMPLES}",
            f"{memory:.1f} MiB",
            beside,
            f"{memory / their_memory:.2f}x",
            "at most 88 MiB",
            memory <= 88,
        ),
        Row("Idle writes but the Lease", str(writes), "", str(writes), "0", not writes),
    ]
