"""Settings and Applications: where they arrive, what wins, and what is reverted."""

from application_connector.module import refs
from tests.harness.fleet_data import gateway, listed, password

ERP = refs.APPLICATION.named("erp")
TIMEOUT, LOG_LEVEL = "appGateway.proxyTimeout", "appGateway.logLevel"


def test_a_policy_arrives_is_kept_true_and_is_taken_back(small_fleet):
    fleet, alpha = small_fleet, small_fleet.alpha
    fleet.controller.start()
    alpha.start()
    alpha.module.set_spec(**gateway(proxyTimeout="45s"))
    fleet.secret("erp-login", username="erp", password="first")
    content = {"applications": [listed("erp", "erp-login")], "secrets": ["erp-login"]}
    fleet.apply_policy("base", settings=gateway(proxyTimeout="30s"), onRemoval="Delete", **content)

    for item in ("Application/erp", "Secret/erp-login", f"Setting/{TIMEOUT}"):
        alpha.wait_for_item("base", item)
    assert (alpha.setting(TIMEOUT), password(alpha.secret("erp-login"))) == ("30s", "first")

    alpha.cluster.patch(ERP, {"spec": {"skipVerify": True}})
    fleet.eventually(lambda: "skipVerify" not in alpha.application("erp")["spec"])

    fleet.delete_policy("base")
    fleet.eventually(lambda: alpha.assignment("base") is None)
    assert (alpha.application("erp"), alpha.secret("erp-login"), alpha.setting(TIMEOUT)) == (
        None,
        None,
        "45s",
    )
