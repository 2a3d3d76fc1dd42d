"""The ways in which people rewrite a whole object, against the engine with no operator."""

import copy
import json

import pytest

from application_connector.engine.ownership import Owner
from application_connector.engine.resource_manager import ResourceManager
from application_connector.kube import kinds
from application_connector.kube.client import Client
from application_connector.kube.credentials import Credentials
from application_connector.kube.objects import Ref
from tests.harness.waiting import eventually

LABELS = {"app": "app"}
CONTAINER = {"name": "app", "image": "a:1", "env": [{"name": "LEVEL", "value": "info"}]}
POD = {"metadata": {"labels": LABELS}, "spec": {"containers": [CONTAINER]}}
APP = kinds.DEPLOYMENT.named("app", "default").new(
    spec={"replicas": 0, "selector": {"matchLabels": LABELS}, "template": POD}
)
SERVICE = kinds.SERVICE.named("app", "default").new(
    spec={"selector": LABELS, "ports": [{"name": "http", "port": 8080}]}
)


@pytest.fixture
async def resources(cluster):
    async with Client(Credentials(cluster.kubeconfig), "keeper") as client:
        yield ResourceManager(client, client.get, Owner("keeper"))


async def settle(resources, desired, adoptable=()):
    """Fails unless the writes come to an end."""
    # Three rounds do at best. Each write of the Deployment's controller in between may cost one more.
    for _ in range(12):
        if not (entries := list(await resources.apply_all([desired], adoptable=adoptable))):
            return
    pytest.fail(f"Still {[(each.action, each.detail) for each in entries]}")


def tamper(deployment):
    deployment["spec"]["template"]["spec"]["containers"][0]["env"] = [
        {"name": "LEVEL", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
        {"name": "ADDED", "value": "1"},
    ]
    return deployment


@pytest.mark.parametrize("verb", ["edit", "replace", "apply", "apply --server-side", "wipe"])
async def test_a_rewritten_deployment_is_restored(resources, cluster, verb):
    ref = Ref.of(APP)
    await settle(resources, APP)
    before = cluster[ref]
    edited = tamper(copy.deepcopy(APP))

    if verb == "edit":
        cluster.kubectl_edit(ref, tamper)
    elif verb == "wipe":
        cluster.patch(ref, edited | {"metadata": {"managedFields": [{}]}}, manager="kubectl-patch")
    else:
        if "apply" in verb:  # It cannot drop the `value` that it did not set.
            edited["spec"]["template"]["spec"]["containers"][0]["env"][0] = {"name": "LEVEL", "value": "x"}
        force = ["--force-conflicts"] if "--server-side" in verb else []
        cluster.kubectl(*verb.split(), *force, "--filename=-", stdin=json.dumps(edited))
    assert cluster[ref]["spec"] != before["spec"]

    await settle(resources, APP)
    assert (cluster[ref]["spec"], cluster[ref]["metadata"]["uid"]) == (
        before["spec"],
        before["metadata"]["uid"],
    )


@pytest.mark.parametrize(
    "how", [["nodeport"], ["clusterip", "--clusterip=None"], ["externalname", "--external-name=a.invalid"]]
)
async def test_a_service_that_was_made_by_hand_can_be_adopted(resources, cluster, how):
    ref = Ref.of(SERVICE)
    await settle(resources, SERVICE)
    before = cluster[ref]["spec"]
    cluster.delete(ref)
    eventually(lambda: ref not in cluster)
    cluster.kubectl("--namespace=default", "create", "service", how[0], "app", "--tcp=99", *how[1:])

    await settle(resources, SERVICE, adoptable=[ref])
    after = cluster[ref]["spec"]
    assert after["clusterIP"] != "None"
    assert after == before | {key: after[key] for key in ("clusterIP", "clusterIPs")}
