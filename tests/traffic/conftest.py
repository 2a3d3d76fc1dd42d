import pytest

from tests.traffic.scene import TrafficScene


@pytest.fixture
def scene(ingress, module):
    return TrafficScene(module, ingress)
