"""Steps that the tests of faults share."""

from application_connector.api import names
from application_connector.kube import kinds
from tests.harness.waiting import eventually

SERVICE = kinds.SERVICE.named(names.GATEWAY, names.NAMESPACE)


def seconds(**settings):
    return {f"APPLICATION_CONNECTOR_{name.upper()}_SECONDS": str(value) for name, value in settings.items()}


def is_connector_watch(request):
    return request.is_watch and request.path.endswith(names.PLURAL)


def assert_heals(module, ref=SERVICE):
    module.cluster.delete(ref)
    eventually(lambda: ref in module.cluster, give_up=module.operator.raise_if_crashed)


def assert_follows_the_spec(module):
    value = 100 + module.get()["metadata"]["generation"]
    module.set_spec(appGateway={"proxyTimeout": f"{value}s"})
    module.wait_for("Ready")
    assert f"--proxyTimeout={value}" in module.container(names.GATEWAY)["args"]


def wait_until_idle(operator):
    """No pass for half a second, so that what a test does next is the only cause of one."""
    counts = []

    def is_idle():
        counts.append(operator.metric("application_connector_passes_total"))
        return counts[-12:] == counts[-1:] * 12

    eventually(is_idle)


def assert_nothing_deleted(cluster):
    """Of the module. A revision is deleted when a newer one has the same settings."""
    writes = [write for write in cluster.writes() if write.resource != "controllerrevisions"]
    assert [write for write in writes if write.verb.startswith("delete")] == []
