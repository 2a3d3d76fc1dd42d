"""During an upgrade, the hub and a syncer run different releases."""

import pytest

from tests.harness.fleet_data import gateway, listed, password


@pytest.mark.parametrize("released", ["hub", "syncer"])
def test_a_fleet_works_while_one_side_runs_the_latest_release(small_fleet, release, released):
    fleet, alpha, env = small_fleet, small_fleet.alpha, {released: release.env}
    alpha.install_without_operator()
    alpha.join().syncer.start(env=env.get("syncer"))
    fleet.controller.start(env=env.get("hub"))
    own_level = alpha.setting("appGateway.logLevel")

    fleet.secret("login", username="erp", password="first")
    fleet.apply_policy("base", secrets=["login"], applications=[listed("erp", "login")])
    assert fleet.wait_for_policy("base")["problems"] == []

    fleet.secret("login", username="erp", password="second")
    fleet.eventually(lambda: password(alpha.secret("login")) == "second")

    alpha.report("Error")
    cause = "alpha: the module is in Error: Test: Error"
    fleet.eventually(lambda: fleet.policy("base")["status"]["problems"] == [cause])

    fleet.patch_policy("base", settings=gateway(logLevel="debug"), applications=[])
    fleet.eventually(lambda: alpha.setting("appGateway.logLevel") == "debug" and not alpha.application("erp"))
    fleet.patch_policy("base", settings=None)
    fleet.eventually(lambda: alpha.setting("appGateway.logLevel") == own_level)
