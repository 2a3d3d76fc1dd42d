import pytest

from application_connector.kube.client import Client
from application_connector.kube.credentials import Credentials
from tests.harness.relay import Relay


@pytest.fixture
def relay(cluster):
    with Relay(cluster) as relay:
        yield relay


@pytest.fixture
async def client(cluster, relay):
    """An admin's, through the relay."""
    kubeconfig = cluster.plane.write_kubeconfig("relayed", cluster.plane.admin_token, relay.url)
    async with Client(Credentials(kubeconfig)) as client:
        yield client
