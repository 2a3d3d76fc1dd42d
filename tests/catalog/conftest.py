import pytest

from tests.harness.catalog import Catalog


@pytest.fixture
def catalog(module, cluster):
    """Enabled, and not yet started."""
    module.set_spec(catalog={"enabled": True})
    module.wait_for_condition("CatalogReady", True)
    catalog = Catalog(cluster)
    yield catalog
    catalog.kill()
