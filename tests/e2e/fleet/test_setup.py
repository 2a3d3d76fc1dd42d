"""`fleet init`, `fleet join` and `fleet leave`."""

from application_connector.api import names as module
from application_connector.fleet import names
from application_connector.fleet.setup import workloads
from application_connector.kube import kinds
from application_connector.kube.objects import is_terminating
from tests.harness.program import program
from tests.helpers.fleet.setup import image_of, join, versions


def test_init_is_repeatable_and_a_name_is_free_again_after_leaving_on_the_hub_alone(fleet):
    hub, alpha, beta = fleet.hub, fleet.alpha, fleet.beta
    for options in (["--image", "example.com/operator:1"], []):
        assert program("fleet", "init", *options, on=hub).returncode == 0
        assert image_of(hub, workloads.CONTROLLER) == "example.com/operator:1"

    alpha.join()
    before = versions(hub), versions(beta.cluster)
    refused = program("fleet", "join", "alpha", "--hub-kubeconfig", hub.kubeconfig, on=beta.cluster)
    assert (refused.returncode, "Another cluster has joined as alpha" in refused.stderr) == (2, True)
    assert (versions(hub), versions(beta.cluster)) == before

    assert (
        program("fleet", "leave", "alpha", "--hub-kubeconfig", hub.kubeconfig, "--hub-only").returncode == 0
    )
    assert kinds.ROLE.named(names.SYNCER, module.NAMESPACE) in alpha.cluster
    assert is_terminating(hub[kinds.NAMESPACE.named(alpha.namespace)])
    join(beta, "alpha")
    assert alpha.record()["spec"]["clusterUID"] == beta.cluster[names.IDENTITY]["metadata"]["uid"]
