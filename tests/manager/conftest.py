import pytest

from tests.harness.relay import Relay


@pytest.fixture
def relay(cluster):
    with Relay(cluster) as relay:
        yield relay


@pytest.fixture
def scene(cluster, connector):
    """Like `module`, but the operator is yet to be started."""
    cluster.install_istio()
    cluster.install_cert_manager()
    cluster.set_shoot_domain()
    connector.create()
    return connector
