"""From the first resource to the last deletion."""

from application_connector.api import names
from tests.helpers.module.scenes import installed, prepare, settings


def test_only_one_resource_is_served_and_the_next_is_promoted(cluster, operator, connector):
    prepare(cluster)
    stray = connector.named("stray", "default")
    stray.create()
    operator.start()
    assert names.NAMESPACE in stray.wait_for("Warning", "Duplicate")["description"]
    assert installed(cluster) == {}

    connector.create()
    connector.wait_until_settled()
    before, second = installed(cluster), connector.named("a-second")
    second.create(appGateway={"logLevel": "debug"})
    for other in (second, stray):
        status = other.wait_for("Warning", "Duplicate")
        assert status["served"] == "False"
        assert connector.ref.name in status["description"]
        assert "finalizers" not in other.get()["metadata"]
    second.delete()
    second.wait_until_gone()
    second.create(appGateway={"logLevel": "warn"})
    second.wait_for("Warning", "Duplicate")
    assert installed(cluster) == before
    assert connector.status()["state"] == "Ready"
    assert "--logLevel=info" in settings(connector, names.GATEWAY)

    connector.delete()
    assert second.wait_for("Ready")["served"] == "True"
    assert "--logLevel=warn" in settings(second, names.GATEWAY)
    assert stray.status()["served"] == "False"
