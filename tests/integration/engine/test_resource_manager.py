"""The engine against the real server's field management, with no operator."""

import copy

import pytest

from application_connector.engine.changeset import Action, ChangeSet
from application_connector.engine.ownership import Owner
from application_connector.engine.resource_manager import ResourceManager
from application_connector.kube import kinds
from application_connector.kube.client import Client
from application_connector.kube.credentials import Credentials
from application_connector.kube.objects import Ref
from tests.harness.waiting import eventually

APP = kinds.DEPLOYMENT.named("app", "default")
SETTINGS = kinds.CONFIG_MAP.named("settings", "default")
KEEPER = Owner("keeper")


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
        yield lambda owner=KEEPER, **options: ResourceManager(client, client.get, owner, **options)


def actions(outcomes):
    return [(outcome.action, outcome.is_repair) for outcome in outcomes]


async def test_a_new_manager_writes_nothing_to_what_is_as_it_should_be(new_manager):
    desired = [deployment(), SETTINGS.new(data={"text": "\U0001f600 \x7f \x85 \u2028 on"})]
    assert actions(await new_manager().apply_all(desired)) == [(Action.CREATED, False)] * 2
    assert await new_manager().apply_all(desired) == ChangeSet()


async def test_a_value_that_the_server_normalises_is_applied_once(new_manager, cluster):
    desired = [deployment(resources={"limits": {"cpu": "0.5"}})]
    await new_manager().apply_all(desired)

    resources = new_manager()
    assert Action.CREATED not in [outcome.action for outcome in await resources.apply_all(desired)]
    cluster.patch(APP, {"metadata": {"annotations": {"by": "a controller"}}})
    assert await resources.apply_all(desired) == ChangeSet()


async def test_a_change_of_mind_is_no_repair_and_drops_the_old_field(new_manager, cluster):
    resources = new_manager()
    await resources.apply_all([SETTINGS.new(data={"a": "1", "b": "2"})])

    assert actions(await new_manager().apply_all([SETTINGS.new(data={"a": "1"})])) == [
        (Action.UPDATED, False)
    ]
    assert cluster[SETTINGS]["data"] == {"a": "1"}


async def test_an_object_without_managed_fields_loses_its_old_field_in_one_pass(new_manager, cluster):
    await new_manager().apply_all([SETTINGS.new(data={"a": "1", "b": "2"})])
    cluster.patch(SETTINGS, {"metadata": {"managedFields": [{}]}})

    changes = await new_manager().apply_all([SETTINGS.new(data={"a": "1"})], adoptable=[SETTINGS])
    assert cluster[SETTINGS]["data"] == {"a": "1"}
    assert actions(changes) == [(Action.UPDATED, False)]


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
    assert await resources.apply_all(desired) == ChangeSet()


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

    [outcome] = await new_manager().apply_all([changed], adoptable=[Ref.of(changed)])
    assert (outcome.action, "immutable" in outcome.detail) == (Action.FAILED, True)
    assert "deletionTimestamp" not in cluster[Ref.of(crd)]["metadata"]


async def test_secrets_are_removed_only_once_the_rest_is_gone(new_manager, cluster):
    resources, secret = new_manager(), kinds.SECRET.named("key", "default")
    await resources.apply_all([SETTINGS.new(LABELS), secret.new(LABELS)])
    cluster.patch(SETTINGS, {"metadata": {"finalizers": ["example.com/hold"]}})

    held, deferred = await resources.delete_all([SETTINGS, secret])
    assert (held.action, deferred.action) == (Action.TERMINATING, Action.DEFERRED)
    assert "example.com/hold" in held.detail

    cluster.patch(SETTINGS, {"metadata": {"finalizers": None}})
    assert actions(await resources.delete_all([SETTINGS, secret])) == [(Action.DELETED, False)] * 2
    assert secret not in cluster


LABELS = {"managed-by": "us", "module": "ours"}


@pytest.mark.parametrize(
    ("labels", "manager", "leftovers", "action"),
    [
        (LABELS, "a-restore-tool", (), Action.DELETED),
        ({}, "keeper", (), Action.DELETED),
        ({}, "kubectl", [SETTINGS], Action.DELETED),
        ({}, "kubectl", (), Action.SKIPPED),
        ({"module": "ours"}, "kubectl", (), Action.SKIPPED),
    ],
)
async def test_only_what_shows_that_it_is_ours_is_deleted(
    labels, manager, leftovers, action, new_manager, cluster
):
    cluster.apply(SETTINGS.new(labels, data={"a": "1"}), manager=manager)

    [entry] = await new_manager(owner=Owner("keeper", LABELS, leftovers)).delete_all([SETTINGS])
    assert (entry.action, entry.is_done, SETTINGS in cluster) == (action, True, action == Action.SKIPPED)


@pytest.mark.parametrize(
    ("labels", "manager", "adoptable", "action"),
    [
        (LABELS, "a-restore-tool", (), Action.UPDATED),
        ({}, "keeper", (), Action.UPDATED),
        ({}, "kubectl", [SETTINGS], Action.UPDATED),
        ({}, "kubectl", (), Action.CONFLICT),
        ({"module": "ours"}, "helm", (), Action.CONFLICT),
    ],
)
async def test_only_what_is_ours_or_adoptable_is_overwritten(
    labels, manager, adoptable, action, new_manager, cluster
):
    cluster.apply(SETTINGS.new(labels, data={"a": "1"}), manager=manager)

    desired = [SETTINGS.new(LABELS, data={"a": "2"})]
    [entry] = await new_manager(Owner("keeper", LABELS)).apply_all(desired, adoptable=adoptable)
    assert (entry.action, cluster[SETTINGS]["data"]["a"]) == (action, "2" if entry.is_done else "1")


async def test_an_object_that_has_lost_every_sign_of_being_ours_is_still_repaired(new_manager, cluster):
    resources, desired = new_manager(Owner("keeper", LABELS)), [SETTINGS.new(LABELS, data={"a": "1"})]
    await resources.apply_all(desired)
    assert not resources.owner.owns(cluster.replace(SETTINGS.new(data={"b": "2"}), manager="kubectl-replace"))

    assert actions(await resources.apply_all(desired)) == [(Action.UPDATED, True)]


async def test_somebody_elses_immutable_object_is_not_recreated(new_manager, cluster):
    theirs = cluster.create(SETTINGS.new(data={"a": "1"}, immutable=True))

    [entry] = await new_manager().apply_all([SETTINGS.new(data={"a": "2"})], adoptable=[SETTINGS])
    assert (entry.action, "delete or rename it" in entry.detail) == (Action.FAILED, True)
    assert cluster[Ref.of(theirs)] == theirs


async def test_an_object_that_took_the_place_of_ours_since_the_read_stays(cluster):
    ours = cluster.apply(SETTINGS.new(data={"a": "1"}), manager="keeper")
    cluster.delete(SETTINGS)
    theirs = cluster.create(SETTINGS.new())

    async def stale(_):
        return ours

    async with Client(Credentials(cluster.kubeconfig), "keeper") as client:
        [entry] = await ResourceManager(client, stale, KEEPER).delete_all([SETTINGS])
    assert (entry.is_done, cluster[SETTINGS]) == (False, theirs)
