"""The engine against the real server's field management, with no operator."""

import copy

import pytest

from application_connector.engine.apply import Action
from application_connector.engine.keeper import Keeper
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
async def new_keeper(cluster):
    async with Client(Credentials(cluster.kubeconfig), "keeper") as client:
        yield lambda: Keeper(client, client.get)


def actions(outcomes):
    return [(outcome.action, outcome.is_repair) for outcome in outcomes]


async def test_a_new_keeper_writes_nothing_to_what_is_as_it_should_be(new_keeper):
    desired = [deployment(), SETTINGS.new(data={"text": "\U0001f600 \x7f \x85 \u2028 on"})]
    assert actions(await new_keeper().converge(desired)) == [(Action.CREATED, False)] * 2
    assert await new_keeper().converge(desired) == []


async def test_a_value_that_the_server_normalises_is_applied_once(new_keeper, cluster):
    desired = [deployment(resources={"limits": {"cpu": "0.5"}})]
    await new_keeper().converge(desired)

    keeper = new_keeper()
    assert Action.CREATED not in [outcome.action for outcome in await keeper.converge(desired)]
    cluster.patch(APP, {"metadata": {"annotations": {"by": "a controller"}}})
    assert await keeper.converge(desired) == []


async def test_a_change_of_mind_is_no_repair_and_drops_the_old_field(new_keeper, cluster):
    keeper = new_keeper()
    await keeper.converge([SETTINGS.new(data={"a": "1", "b": "2"})])

    assert actions(await new_keeper().converge([SETTINGS.new(data={"a": "1"})])) == [(Action.UPDATED, False)]
    assert cluster[SETTINGS]["data"] == {"a": "1"}


async def test_what_a_person_adds_goes_and_what_a_controller_adds_stays(new_keeper, cluster):
    keeper, desired = new_keeper(), [SETTINGS.new(data={"a": "1"})]
    await keeper.converge(desired)
    cluster.patch(
        SETTINGS, {"data": {"person": "x"}, "metadata": {"labels": {"l": "x"}}}, manager="kubectl-edit"
    )
    cluster.patch(SETTINGS, {"metadata": {"labels": {"controller": "y"}}}, manager="injector")

    [outcome] = await keeper.converge(desired)
    assert (outcome.is_repair, outcome.change.editors) == (True, ("kubectl-edit",))
    assert (cluster[SETTINGS]["data"], cluster[SETTINGS]["metadata"]["labels"]) == (
        {"a": "1"},
        {"controller": "y"},
    )
    assert await keeper.converge(desired) == []


async def test_a_new_selector_recreates_the_deployment(new_keeper, cluster):
    keeper = new_keeper()
    await keeper.converge([deployment("one")])

    assert actions(await keeper.converge([deployment("two")])) == [(Action.REPLACING, False)]
    eventually(lambda: APP not in cluster)
    assert actions(await keeper.converge([deployment("two")])) == [(Action.CREATED, False)]


async def test_nothing_is_deleted_for_a_successor_that_is_itself_invalid(new_keeper, cluster):
    keeper = new_keeper()
    await keeper.converge([deployment("one")])

    [outcome] = await keeper.converge([deployment("two", imagePullPolicy="Sometimes")])
    assert outcome.action == Action.FAILED
    assert "deletionTimestamp" not in cluster[APP]["metadata"]


async def test_a_crd_is_never_recreated(new_keeper, cluster):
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

    [outcome] = await new_keeper().converge([changed])
    assert (outcome.action, "immutable" in outcome.detail) == (Action.FAILED, True)
    assert "deletionTimestamp" not in cluster[Ref.of(crd)]["metadata"]


async def test_secrets_are_removed_only_once_the_rest_is_gone(new_keeper, cluster):
    keeper, secret = new_keeper(), kinds.SECRET.named("key", "default")
    await keeper.converge([SETTINGS.new(), secret.new()])
    cluster.patch(SETTINGS, {"metadata": {"finalizers": ["example.com/hold"]}})

    held, deferred = await keeper.remove([SETTINGS, secret])
    assert (held.action, deferred.action) == (Action.TERMINATING, Action.DEFERRED)
    assert "example.com/hold" in held.detail

    cluster.patch(SETTINGS, {"metadata": {"finalizers": None}})
    assert actions(await keeper.remove([SETTINGS, secret])) == [(Action.DELETED, False)] * 2
    assert secret not in cluster
