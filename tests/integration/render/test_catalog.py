import pytest

from application_connector.api import names


@pytest.mark.parametrize(("domain", "flags"), [("example.com", ["--domain=example.com"]), (None, [])])
def test_the_chart_passes_the_domain(render, domain, flags):
    assert render({"catalog": {"enabled": True}}, domain).container(names.CATALOG)["args"][5:] == flags
