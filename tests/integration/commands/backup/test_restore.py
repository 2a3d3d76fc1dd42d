"""Restores the kept version 1 backups, with no operator running."""

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.kube.objects import Kind, Ref
from application_connector.module import refs
from application_connector.module.inventory import Inventory, PersistedState
from application_connector.sandbox.stand_ins import CONNECTOR
from tests.harness.relay import Relay
from tests.helpers.commands.backup.restore import through, written
from tests.helpers.commands.backup.scene import (
    ERP_LOGIN,
    owned_by,
    restore,
)


def test_owners_get_this_clusters_uids_and_a_later_kind_is_named(cluster, tmp_path):
    outsider = cluster.apply(kinds.CONFIG_MAP.named("outsider", names.NAMESPACE).new())
    owners = [
        {"apiVersion": ref.kind.api_version, "kind": ref.kind.name, "name": ref.name}
        for ref in (Ref.of(outsider), kinds.CONFIG_MAP.named("gone"), CONNECTOR)
    ]
    secret = ERP_LOGIN.new(type="Opaque")
    secret["metadata"]["ownerReferences"] = owners
    later = Kind("later.example.com", "Thing").named("one")
    path = written(tmp_path / "saved", secret, CONNECTOR.new(), later.new())

    actions, notes = restore(cluster, path, status=1)
    assert actions["skip"] == {str(later)}
    assert f"without an owner that this cluster lacks: {ERP_LOGIN}" in notes
    expected = owned_by(outsider, cluster[CONNECTOR])["metadata"]
    assert expected.items() <= cluster[ERP_LOGIN]["metadata"].items()


def test_the_memory_outlasts_a_pass_that_saves_its_own(cluster, tmp_path):
    path = written(
        tmp_path / "saved", Inventory(PersistedState(adopted=True)).to_config_map(), CONNECTOR.new()
    )
    stale = Inventory(PersistedState(owner="a UID"), frozenset([refs.GATEWAY])).to_config_map()
    with Relay(cluster) as relay:
        relay.after_write(
            lambda _: cluster.apply(stale, manager=names.FIELD_MANAGER),
            lambda request: request.path == refs.INVENTORY.path,
            times=2,
        )
        restore(cluster, path, *through(relay, cluster))
    assert Inventory.from_config_map(cluster[refs.INVENTORY]) == Inventory(
        PersistedState(adopted=True), {refs.GATEWAY}
    )
