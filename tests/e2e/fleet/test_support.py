"""`diagnose`, `gather` and `backup` in a fleet."""

import base64
import json
import tarfile
from datetime import UTC, datetime

from application_connector.fleet import names
from application_connector.kube import kinds
from application_connector.module import refs
from tests.harness.program import program
from tests.harness.relay import Relay
from tests.harness.users_data import application

PASSPHRASE = {"APPLICATION_CONNECTOR_PASSPHRASE": "long enough to pass"}


def send_an_application_and_a_secret(fleet):
    fleet.secret("erp-login", password="MARKER-of-the-hub")
    env = {"appGateway": {"env": [{"name": "PROXY", "value": "MARKER-in-a-setting"}]}}
    fleet.apply_policy(
        "base", applications=[{"name": "erp"}, {"name": "mine"}], secrets=["erp-login"], settings=env
    )


def test_diagnose_and_gather_cover_the_syncer_and_backup_skips_its_copies(small_fleet, tmp_path):
    fleet, alpha, cluster = small_fleet, small_fleet.alpha, small_fleet.hub

    def diagnosis_has(level, words):
        checks = json.loads(program("diagnose", "-o", "json", on=cluster).stdout)["checks"]
        [check] = [each for each in checks if each["name"] == "fleet"]
        assert (check["level"], words in str(check)) == (level, True), check

    with Relay(cluster) as relay:
        alpha.install_without_operator()
        alpha.join(hub_url=relay.url)
        diagnosis_has("problem", "No syncer is leading")
        alpha.syncer.start("--leader-elect")
        fleet.controller.start()
        send_an_application_and_a_secret(fleet)
        alpha.wait_for_item("base", "Secret/erp-login")
        alpha.wait_for_item("base", "Application/mine")
        fleet.eventually(lambda: cluster[names.LINK_STATE]["data"]["problem"] == "")
        diagnosis_has("ok", "as alpha")
        with relay.answer(403, message="not today"):
            fleet.eventually(lambda: cluster[names.LINK_STATE]["data"]["problem"])
            diagnosis_has("problem", "not today")
        alpha.syncer.kill()

    enrolment = alpha.enrolment()
    expired = enrolment.token.model_copy(update={"expires_at": datetime(2020, 1, 1, tzinfo=UTC)})
    cluster.apply(enrolment.model_copy(update={"token": expired}).to_secret())
    assert program("gather", "--output", tmp_path / "archive", on=cluster).returncode == 0
    with tarfile.open(tmp_path / "archive") as archive:
        text = b"".join(archive.extractfile(member).read() for member in archive).decode()
    assert all(words in text for words in (f"namespace: {names.SYNC_NAMESPACE}", "expired on 2020-01-01"))
    assert not any(
        each in text for each in ("MARKER", base64.b64encode(b"MARKER").decode(), expired.value[-40:])
    )

    keep = {"metadata": {"annotations": {names.KEEP_LOCAL_ANNOTATION: "true"}}}
    cluster.patch(refs.APPLICATION.named("mine"), keep)
    cluster.apply(application("local"))
    assert program("backup", "--output", tmp_path / "plain", "--no-secrets", on=cluster).returncode == 0
    plain = (tmp_path / "plain").read_text()
    saved = {(obj["kind"], obj["metadata"]["name"]) for obj in json.loads(plain.splitlines()[1])["objects"]}
    assert {name for kind, name in saved if kind == "Application"} == {"local", "mine"}
    assert {("ConnectorPolicy", "base"), ("ConnectorCluster", "alpha")} <= saved
    assert "MARKER" not in plain


def test_a_hub_without_the_module_comes_back_from_its_backup(fleet, tmp_path):
    hub, new_hub = fleet.hub, fleet.beta.cluster
    fleet.alpha.join(env="prod")
    send_an_application_and_a_secret(fleet)
    for cluster in (hub, new_hub):
        cluster.remove_crds(refs.CONNECTOR)

    saved = program("backup", "--output", tmp_path / "backup", on=hub, env=PASSPHRASE)
    restored = program("restore", tmp_path / "backup", on=new_hub, env=PASSPHRASE)
    assert (saved.returncode, restored.returncode) == (0, 0), saved.stderr + restored.stderr
    assert "fleet join" in restored.stdout

    secret = kinds.SECRET.named("erp-login", names.HUB_NAMESPACE)
    for ref in (names.CLUSTER.named("alpha"), names.POLICY.named("base", names.HUB_NAMESPACE), secret):
        then, now = (
            [obj.get("spec"), obj.get("data"), obj["metadata"].get("labels")]
            for obj in (hub[ref], new_hub[ref])
        )
        assert then == now
