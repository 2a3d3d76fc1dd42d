"""`fleet init`, `fleet join` and `fleet leave`."""

import pytest

TIMEOUT = "Setting/appGateway.proxyTimeout"
POLICY = {
    "settings": {"appGateway": {"proxyTimeout": "42s"}},
    "applications": [{"name": "erp", "spec": {"description": "ERP"}}],
    "secrets": ["erp-oauth"],
}


def test_smoke(small_fleet):
    fleet = small_fleet
    fleet.controller.start("--leader-elect")
    fleet.alpha.start(env="prod")
    fleet.secret("erp-oauth", clientId="a")
    fleet.apply_policy("base", **POLICY)
    for item in (TIMEOUT, "Application/erp", "Secret/erp-oauth"):
        fleet.alpha.wait_for_item("base", item, timeout=15)
    fleet.alpha.report()
    fleet.wait_for_policy("base", timeout=10)


@pytest.mark.slow
def test_a_policy_reaches_the_selected_cluster_and_no_other(fleet):
    fleet.controller.start()
    fleet.alpha.start(env="prod", operator=True)
    fleet.beta.start(env="test")
    fleet.secret("erp-oauth", clientId="a")
    fleet.apply_policy("base", clusterSelector={"matchLabels": {"env": "prod"}}, **POLICY)

    fleet.alpha.wait_for_item("base", "Application/erp")
    assert fleet.wait_for_policy("base")["clusters"]["ready"] == 1
    assert fleet.alpha.setting("appGateway.proxyTimeout") == "42s"
    assert (fleet.beta.assignment("base"), fleet.beta.application("erp")) == (None, None)
