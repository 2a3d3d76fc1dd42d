"""A policy change until every assignment has it, beside as many bare concurrent writes of the same objects.

The hub and its controller are real. The clusters are records only: each has one heartbeat, and this
file answers their assignments between two changes. They have no watches, accounts or RBAC.
"""

import asyncio
import itertools
import json
import signal
import time
from datetime import UTC, datetime

from application_connector.fleet import names
from application_connector.fleet.hub.controller import CONCURRENT_WRITES
from application_connector.fleet.setup import access, workloads
from application_connector.fleet.sync.health import HEALTHY
from application_connector.kube.client import Client
from application_connector.kube.credentials import Credentials
from application_connector.kube.objects import Ref
from application_connector.kube.watch import lines
from benchmarks.rig import Row, ratio_row, resident_mib
from tests.harness.fleet import Fleet, as_admin, initialise, policy_ref

FEW, MANY = 100, 1000
ROUNDS = 3
POLICY = "base"
APPLICATIONS = [
    {"name": f"system-{number}", "spec": {"description": "A connected system. " * 10}} for number in range(5)
]
_timeouts = (f"{seconds}s" for seconds in itertools.count(10))


def measure(rig):
    small, large = start_hub(rig, FEW), start_hub(rig, MANY)
    few, many, bare, memory = [], [], [], 0
    # In turns, so that a change in the machine's load falls on all three alike.
    for _ in range(ROUNDS):
        asyncio.run(settle(large, MANY))
        asyncio.run(settle(small, FEW))
        few.append(asyncio.run(change_policy(small, FEW)))
        many.append(asyncio.run(change_policy(large, MANY)))
        memory = max(memory, resident_mib(large.controller.pid))
        bare.append(asyncio.run(write_bare(large)))
    if complaints := [each for each in large.controller.log_records() if each["level"] != "info"]:
        raise RuntimeError(f"The controller did more than was to be measured: {complaints[0]}")

    work = f"A policy change to {MANY:,} clusters (syncers simulated), median of {ROUNDS}"
    return [
        ratio_row(work, many, f"as many bare writes, {CONCURRENT_WRITES} at a time", bare, 2),
        ratio_row(work, many, f"to {FEW} clusters", few, 12),
        Row(
            f"The hub controller's resident memory with {MANY:,} clusters, highest sample",
            f"{memory:.1f} MiB",
            "",
            f"{memory:.0f} MiB",
            "under 200 MiB",
            memory < 200,
        ),
    ]


def start_hub(rig, size):
    fleet = Fleet(rig.cluster())
    rig.callback(fleet.controller.kill)
    initialise(fleet.hub)
    fleet.hub.delete(workloads.CONTROLLER)
    fleet.apply_policy(POLICY, applications=APPLICATIONS, settings=next_settings())
    as_admin(fleet.hub, lambda admin: for_each(range(size), lambda number: enrol(admin, f"c{number}")))
    fleet.controller.start()
    fleet.eventually(lambda: counts(fleet)["selected"] == size, 120)
    return fleet


def admin_of(fleet):
    return Client(Credentials(fleet.hub.kubeconfig), "syncer")


async def settle(fleet, size):
    async with admin_of(fleet) as admin:
        await for_each(await admin.list(names.ASSIGNMENT), lambda each: answer(admin, each))
    fleet.eventually(lambda: counts(fleet)["ready"] == size, 120)
    await asyncio.sleep(1)


async def change_policy(fleet, size):
    async with admin_of(fleet) as admin:
        settings = next_settings()
        change = admin.patch(policy_ref(POLICY), {"spec": {"settings": settings}})
        return await seconds_until_all_have(admin, settings, size, change)


async def write_bare(fleet):
    """With the controller frozen, and under its account: so with its RBAC, its queue and its audit log."""
    controller = fleet.controller
    fleet.wait_for_policy(POLICY, "RollingOut")
    async with (
        admin_of(fleet) as admin,
        Client(Credentials(controller.kubeconfig()), names.FIELD_MANAGER) as writer,
    ):
        assignments, settings = await admin.list(names.ASSIGNMENT), next_settings()
        controller.send_signal(signal.SIGSTOP)
        try:
            writes = for_each(assignments, lambda each: write(writer, each, settings))
            return await seconds_until_all_have(admin, settings, len(assignments), writes)
        finally:
            controller.send_signal(signal.SIGCONT)


async def seconds_until_all_have(client, settings, size, work):
    """From the start of `work`, as a watch sees it."""
    path = names.ASSIGNMENT.path()
    version = (await client.request("GET", path, {"limit": "1"}))["metadata"]["resourceVersion"]
    async with client.open("GET", path, {"watch": "true", "resourceVersion": version}, seconds=120) as events:
        started, reached = time.perf_counter(), set()
        working = asyncio.create_task(work)
        async for line in lines(events.content):
            assignment = json.loads(line)["object"]
            if assignment["spec"]["settings"] == settings:
                reached.add(assignment["metadata"]["namespace"])
            if len(reached) == size:
                seconds = time.perf_counter() - started
                await working
                return seconds
    raise RuntimeError(f"The watch ended after {len(reached)} of {size} assignments.")


async def enrol(admin, name):
    beat = {"renewTime": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}", "leaseDurationSeconds": 3600}
    await admin.create(workloads.namespace(names.cluster_namespace(name)))
    for each in access.member_access(name):
        if Ref.of(each).name.startswith(names.HUB_CONTROLLER):
            await admin.create(each)
    await admin.create(names.heartbeat(name).new(spec=beat))
    await admin.apply(names.CLUSTER.named(name).new({"env": "prod"}, spec={"clusterUID": name}))


async def answer(admin, assignment):
    status = {
        "observedGeneration": assignment["metadata"]["generation"],
        "appliedRevision": assignment["spec"]["revision"],
        "state": "Applied",
        "moduleState": "Ready",
        "readySince": "2020-01-01T00:00:00Z",
        "items": [
            {"item": item, "state": "Applied", "reason": HEALTHY} for item in assignment["spec"]["ids"]
        ],
    }
    await admin.replace(assignment | {"status": status}, subresource="status")


async def write(writer, assignment, settings):
    """The very request that the controller makes."""
    spec = assignment["spec"] | {"settings": settings}
    await writer.patch(Ref.of(assignment), [{"op": "replace", "path": "/spec", "value": spec}])


async def for_each(items, do):
    remaining = iter(items)

    async def take_turns():
        for item in remaining:
            await do(item)

    await asyncio.gather(*(take_turns() for _ in range(CONCURRENT_WRITES)))


def counts(fleet):
    return fleet.policy(POLICY)["status"]["clusters"]


def next_settings():
    return {"appGateway": {"proxyTimeout": next(_timeouts)}}
