import pytest

from tests.helpers.traffic.scene import TrafficScene


@pytest.fixture
def scene(ingress, module):
    return TrafficScene(module, ingress)
