"""The engine against the real server's field management, with no operator."""

import copy

import pytest

from application_connector.engine.apply import Action
from application_connector.engine.resource_manager import ResourceManager
from application_connector.kube import kinds
from application_connector.kube.client import Client
from application_connector.kube.credentials import Credentials
from application_connector.kube.objects import Ref
from tests.harness.waiting import eventually

APP = kinds.DEPLOYMENT.named("app", "default")
SETTINGS = kinds.CONFIG_MAP.named("settings", "default")


def deployment(release="one", **container):
    labels = {"app": "app", "release": release}
    pod = {
        "metadata": {"labels": labels},
        "spec": {"containers": [{"name": "app", "image": "a:1", **container}]},
    }
    return APP.new(spec={"replicas": 0, "selector": {"matchLabels": labels}, "template": pod})


@pytest.fixture
async def new_manager(cluster):
    async with Client(Credentials(cluster.kubeconfig), "keeper") as client:
        yield lambda: ResourceManager(client, client.get)


def actions(outcomes):
    return [(outcome.action, outcome.is_repair) for outcome in outcomes]


async def test_a_new_keeper_writes_nothing_to_what_is_as_it_should_be(new_manager):
    desired = [deployment(), SETTINGS.new(data={"text": "\U0001f600 \x7f \x85 \u2028 on"})]
    assert actions(await new_manager().apply_all(desired)) == [(Action.CREATED, False)] * 2
    assert await new_manager().apply_all(desired) == []


async def test_a_value_that_the_server_normalises_is_applied_once(new_manager, cluster):
    desired = [deployment(resources={"limits": {"cpu": "0.5"}})]
    await new_manager().apply_all(desired)

    resources = new_manager()
    assert Action.CREATED not in [outcome.action for outcome in await resources.apply_all(desired)]
    cluster.patch(APP, {"metadata": {"annotations": {"by": "a controller"}}})
    assert await resources.apply_all(desired) == []


async def test_a_change_of_mind_is_no_repair_and_drops_the_old_field(new_manager, cluster):
    resources = new_manager()
    await resources.apply_all([SETTINGS.new(data={"a": "1", "b": "2"})])

    assert actions(await new_manager().apply_all([SETTINGS.new(data={"a": "1"})])) == [
        (Action.UPDATED, False)
    ]
    assert cluster[SETTINGS]["data"] == {"a": "1"}


async def test_what_a_person_adds_goes_and_what_a_controller_adds_stays(new_manager, cluster):
    resources, desired = new_manager(), [SETTINGS.new(data={"a": "1"})]
    await resources.apply_all(desired)
    cluster.patch(
        SETTINGS, {"data": {"person": "x"}, "metadata": {"labels": {"l": "x"}}}, manager="kubectl-edit"
    )
    cluster.patch(SETTINGS, {"metadata": {"labels": {"controller": "y"}}}, manager="injector")

    [outcome] = await resources.apply_all(desired)
    assert (outcome.is_repair, outcome.change.editors) == (True, ("kubectl-edit",))
    assert (cluster[SETTINGS]["data"], cluster[SETTINGS]["metadata"]["labels"]) == (
        {"a": "1"},
        {"controller": "y"},
    )
    assert await resources.apply_all(desired) == []


async def test_a_new_selector_recreates_the_deployment(new_manager, cluster):
    resources = new_manager()
    await resources.apply_all([deployment("one")])

    assert actions(await resources.apply_all([deployment("two")])) == [(Action.REPLACING, False)]
    eventually(lambda: APP not in cluster)
    assert actions(await resources.apply_all([deployment("two")])) == [(Action.CREATED, False)]


async def test_nothing_is_deleted_for_a_successor_that_is_itself_invalid(new_manager, cluster):
    resources = new_manager()
    await resources.apply_all([deployment("one")])

    [outcome] = await resources.apply_all([deployment("two", imagePullPolicy="Sometimes")])
    assert outcome.action == Action.FAILED
    assert "deletionTimestamp" not in cluster[APP]["metadata"]


async def test_a_crd_is_never_recreated(new_manager, cluster):
    version = {
        "name": "v1",
        "served": True,
        "storage": True,
        "schema": {"openAPIV3Schema": {"type": "object"}},
    }
    names = {"kind": "Thing", "plural": "things"}
    crd = kinds.CRD.named("things.example.com").new(
        spec={"group": "example.com", "scope": "Cluster", "names": names, "versions": [version]}
    )
    cluster.install([crd])
    changed = copy.deepcopy(crd)
    changed["spec"]["scope"] = "Namespaced"

    [outcome] = await new_manager().apply_all([changed])
    assert (outcome.action, "immutable" in outcome.detail) == (Action.FAILED, True)
    assert "deletionTimestamp" not in cluster[Ref.of(crd)]["metadata"]


async def test_secrets_are_removed_only_once_the_rest_is_gone(new_manager, cluster):
    resources, secret = new_manager(), kinds.SECRET.named("key", "default")
    await resources.apply_all([SETTINGS.new(), secret.new()])
    cluster.patch(SETTINGS, {"metadata": {"finalizers": ["example.com/hold"]}})

    held, deferred = await resources.delete_all([SETTINGS, secret])
    assert (held.action, deferred.action) == (Action.TERMINATING, Action.DEFERRED)
    assert "example.com/hold" in held.detail

    cluster.patch(SETTINGS, {"metadata": {"finalizers": None}})
    assert actions(await resources.delete_all([SETTINGS, secret])) == [(Action.DELETED, False)] * 2
    assert secret not in cluster
