from application_connector.fleet import names
from tests.compatibility.scenes import run


def test_a_rollback_names_the_settings_that_the_fleet_writes_again(small_fleet):
    fleet, alpha, cluster = small_fleet, small_fleet.alpha, small_fleet.hub
    fleet.controller.start()
    alpha.start(operator=True)
    alpha.module.wait_until_settled()
    fleet.apply_policy("base", settings={"appGateway": {"logLevel": "debug"}})
    alpha.wait_for_item("base", "Setting/appGateway.logLevel")
    alpha.module.wait_until_settled()

    assert "The fleet will write spec.appGateway.logLevel again" in run("rollback", on=cluster)
    fleet.eventually(lambda: alpha.setting("appGateway.logLevel") == "debug")

    local = {names.KEEP_LOCAL_ANNOTATION: "appGateway.logLevel"}
    cluster.patch(alpha.module.ref, {"metadata": {"annotations": local}})
    alpha.wait_for_item("base", "Setting/appGateway.logLevel", "Overridden")
    alpha.module.wait_until_settled()
    assert "fleet" not in run("rollback", on=cluster)
    alpha.module.wait_until_settled()
    assert alpha.setting("appGateway.logLevel") == "info"
