"""From one cluster to another, with the operator."""

import base64

from cryptography import x509

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.module import refs
from application_connector.module.inventory import Inventory
from tests.harness.go_manager import install_go_release
from tests.harness.module import Module
from tests.harness.users_data import store_agents_data
from tests.harness.waiting import eventually
from tests.helpers.commands.backup.scene import (
    ERP,
    ERP_LOGIN,
    MARKER,
    assert_no_marker,
    backup,
    restore,
    store_applications,
    users_data,
)

OWN_CA = refs.istio_secret(names.OWN_CA)
PROXY = {"name": "HTTPS_PROXY", "value": f"http://user:{MARKER}@proxy.example.com"}


def furnish(cluster):
    cluster.install_istio()
    cluster.install_cert_manager()
    cluster.set_shoot_domain()


def use(module):
    store_applications(module.cluster)
    store_agents_data(module.cluster)
    patch = {
        "target": {"kind": "Deployment", "name": names.GATEWAY},
        "operations": [{"op": "add", "path": "/metadata/annotations", "value": {"token": MARKER}}],
    }
    module.set_spec(appGateway={"env": [PROXY], "podAnnotations": {"token": MARKER}}, patches=[patch])
    return users_data(module.cluster)


def assert_is_back(module, before):
    cluster = module.cluster

    def certificate(name):
        return x509.load_pem_x509_certificate(
            base64.b64decode(cluster[refs.istio_secret(name)]["data"]["tls.crt"])
        )

    eventually(lambda: certificate(names.SERVED_SECRET) == certificate(names.ISSUED_SECRET))
    certificate(names.SERVED_SECRET).verify_directly_issued_by(certificate(names.OWN_CA))
    eventually(lambda: module.deployment(names.RUNTIME_AGENT)["spec"]["replicas"] == 1)
    assert module.wait_for("Ready")["tls"]["source"] == "CertManager"
    assert module.condition("ClientCAReady")["status"] == "True"
    assert PROXY in module.container(names.GATEWAY)["env"]
    assert users_data(cluster) == before
    [owner] = cluster[ERP_LOGIN]["metadata"]["ownerReferences"]
    assert owner["uid"] == cluster[ERP]["metadata"]["uid"]


def test_a_lost_cluster_comes_back_and_no_backup_shows_a_credential(module, cluster, operator, tmp_path):
    before, saved, plain = use(module), tmp_path / "saved", tmp_path / "plain"
    said = backup(cluster, saved) + backup(cluster, plain, "--no-secrets")
    payload = base64.b64decode(saved.read_text().splitlines()[1]).decode("latin-1")
    assert_no_marker(said + saved.read_text() + payload + plain.read_text())
    assert all(field in said for field in ("spec.patches", "spec.appGateway.env", "entries[0].targetUrl"))

    operator.kill()
    cluster.reset()
    restore(cluster, saved)
    assert users_data(cluster) == before
    assert kinds.SECRET.named("unrelated", names.NAMESPACE) not in cluster
    furnish(cluster)
    cluster.install_gardener()  # Would win, were the choice forgotten.
    operator.start()
    assert_is_back(module, before)
    assert list(restore(cluster, saved)[0]) == ["unchanged"]
    assert_no_marker(operator.log() + str(cluster.list(kinds.EVENT)))


def test_onto_a_second_control_plane_where_the_module_runs_already(
    module, new_cluster, new_operator, tmp_path
):
    before, saved = use(module), tmp_path / "saved"
    backup(module.cluster, saved)

    cluster = new_cluster()
    furnish(cluster)
    running = Module(cluster, new_operator(cluster).start()).named("another-name")
    running.create()
    running.wait_until_settled()
    its_own_ca = cluster[OWN_CA]

    actions, _ = restore(cluster, saved, status=1)
    assert actions["differs"] == {str(OWN_CA), str(running.ref)}
    assert (cluster[OWN_CA], users_data(cluster)[ERP]) == (its_own_ca, before[ERP])

    assert "under the restored CA" in restore(cluster, saved, "--overwrite")[1]
    assert_is_back(running, before)
    assert module.ref not in cluster


def test_a_takeover_is_restored_onto_a_module_that_began_afresh(connector, cluster, operator, tmp_path):
    furnish(cluster)
    install_go_release(cluster, "1.3.4")
    cluster.tls_secret(names.KYMA_SECRET)
    store_agents_data(cluster, names.KYMA_SECRET)
    cluster.kubectl(
        "-n", names.NAMESPACE, "set", "env", f"deploy/{names.GATEWAY}", "{name}={value}".format(**PROXY)
    )
    operator.start()
    eventually(lambda: connector.events("FieldKept"))
    saved, plain = tmp_path / "saved", tmp_path / "plain"
    backup(cluster, saved)
    assert "the fields kept on Deployment" in backup(cluster, plain, "--no-secrets")
    assert_no_marker(plain.read_text())

    operator.kill()
    cluster.reset()
    furnish(cluster)
    connector.create()
    operator.start()
    assert connector.wait_for("Ready")["tls"]["source"] == "CertManager"
    assert str(refs.INVENTORY) in restore(cluster, saved, "--overwrite")[0]["overwrite"]

    eventually(lambda: connector.status()["tls"]["secretName"] == names.KYMA_SECRET)
    eventually(lambda: PROXY in connector.container(names.GATEWAY)["env"])
    connector.wait_for_condition("ClientCAReady", True)
    # It is pruned only if the restore has kept the running module's list of objects.
    eventually(lambda: refs.istio_secret(names.SERVED_SECRET) not in cluster)
    assert Inventory.from_config_map(cluster[refs.INVENTORY]).state.adopted
