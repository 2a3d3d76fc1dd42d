import pytest


@pytest.fixture(scope="session")
def programs():
    pytest.fail("A test that needs helm or a cluster belongs in tests/integration.")
