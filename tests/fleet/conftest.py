"""Fleets for tests. Nothing has joined and nothing runs, until a test says so:

fleet.controller.start()
fleet.alpha.start(env="prod")  # or operator=True, allow=[...], hub_url=relay.url
fleet.apply_policy("base", settings={"appGateway": {"logLevel": "debug"}})
fleet.alpha.wait_for_item("base", "Setting/appGateway.logLevel", "Applied")
"""

import pytest

from application_connector.fleet.setup import workloads
from application_connector.kube import kinds
from application_connector.kube.objects import dig
from tests.harness.cluster import running_cluster
from tests.harness.fleet import Fleet, initialise
from tests.harness.waiting import eventually

_FLEET = pytest.StashKey[Fleet]()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed and _FLEET in item.stash:
        started = (each for each in item.stash[_FLEET].processes if each.child)
        report.sections += [(f"Log of {each.name}", each.log()) for each in started]
    return report


@pytest.fixture(scope="session")
def shared_hub(programs, manifest):
    with running_cluster(programs, manifest) as hub:
        initialise(hub)
        # A test runs the controller itself, and simulated pods would only unsettle the clean state.
        eventually(lambda: dig(hub[workloads.CONTROLLER], "status", "availableReplicas"))
        hub.delete(workloads.CONTROLLER)
        eventually(lambda: not (hub.list(kinds.REPLICA_SET) or hub.list(kinds.POD)))
        hub.remember_as_clean()
        yield hub


@pytest.fixture(scope="session")
def second_cluster(programs, manifest):
    with running_cluster(programs, manifest) as cluster:
        yield cluster


@pytest.fixture
def fleet(request, shared_hub, cluster, second_cluster):
    """A hub, `.alpha` and `.beta`, on three API servers, any of which a test may kill. For `slow` tests."""
    assert request.node.get_closest_marker("slow"), "mark the test slow, or use small_fleet"
    yield from _serve(request, Fleet(shared_hub, alpha=cluster, beta=second_cluster))
    for each in (shared_hub, cluster, second_cluster):
        if each.plane.programs.api_server.name not in each.plane.children:
            each.plane.start_api_server()
    shared_hub.reset()
    second_cluster.reset()


@pytest.fixture
def small_fleet(request, cluster):
    """One API server that is both the hub and `.alpha`."""
    initialise(cluster)
    yield from _serve(request, Fleet(cluster, alpha=cluster))


def _serve(request, fleet):
    request.node.stash[_FLEET] = fleet
    yield fleet
    for process in fleet.processes:
        process.kill()
