import pytest

from tests.harness.catalog import Catalog
from tests.harness.cluster import running_cluster
from tests.harness.fleet import Fleet
from tests.harness.released import LATEST, check_out


@pytest.fixture
def release(request, programs, tmp_path_factory):
    """The latest, unless the test is parametrized with another version."""
    return check_out(tmp_path_factory.mktemp("release"), getattr(request, "param", LATEST))


@pytest.fixture
def released_cluster(programs, release):
    """A control plane of this test's own, with the release's manifest."""
    with running_cluster(programs, release.access_manifest()) as cluster:
        yield cluster


@pytest.fixture
def fleet(cluster):
    """One API server that is to be both the hub and `.alpha`. Nothing is installed."""
    fleet = Fleet(cluster, alpha=cluster)
    yield fleet
    for process in fleet.processes:
        process.kill()


@pytest.fixture
def catalog(cluster):
    """Not yet started."""
    catalog = Catalog(cluster)
    yield catalog
    catalog.kill()
