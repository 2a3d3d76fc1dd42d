from application_connector.api import names
from application_connector.kube import kinds
from application_connector.module import refs
from tests.helpers.commands.backup.scene import backup, restore


def test_the_secrets_that_the_spec_names_come_back(connector, cluster, tmp_path):
    cluster.install_istio()
    cluster.tls_secret("mine")
    for name in ("regcred", "proxy", "unrelated"):
        cluster.secret(name, names.NAMESPACE, value=f"that of {name}")
    proxy = {"name": "HTTPS_PROXY", "valueFrom": {"secretKeyRef": {"name": "proxy", "key": "value"}}}
    connector.create(
        tls={"secretName": "mine"},
        images={"pullSecrets": ["regcred", "absent"]},
        runtimeAgent={"env": [proxy]},
    )
    named = [refs.istio_secret("mine")]
    named += [kinds.SECRET.named(name, names.NAMESPACE) for name in ("regcred", "proxy")]
    before = {ref.name: cluster[ref]["data"] for ref in named}

    assert "named, and do not exist: absent." in backup(cluster, tmp_path / "saved")
    cluster.reset()
    restore(cluster, tmp_path / "saved")

    assert {obj["metadata"]["name"]: obj["data"] for obj in cluster.list(kinds.SECRET)} == before


def test_the_issuer_that_a_backup_lacks_is_named(connector, cluster, tmp_path):
    connector.create(tls={"issuerRef": {"kind": "ClusterIssuer", "name": "company"}})
    note = "ClusterIssuer company of spec.tls.issuerRef is not in the backup"

    assert note in backup(cluster, tmp_path / "saved", "--no-secrets")
    cluster.delete(connector.ref)
    assert note in restore(cluster, tmp_path / "saved", "--dry-run")[1]
