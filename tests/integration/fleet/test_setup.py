"""`fleet init`, `fleet join` and `fleet leave`."""

import pytest
import yaml

from application_connector import __version__
from application_connector.errors import ExplainedError
from application_connector.fleet import names
from application_connector.fleet.crds import fleet_crds
from application_connector.fleet.setup import access, arguments, membership, workloads
from application_connector.kube import kinds
from application_connector.kube.client import Client
from application_connector.kube.credentials import Credentials
from application_connector.kube.objects import Ref, dig
from tests.harness.fleet import as_admin
from tests.harness.program import program
from tests.harness.waiting import eventually
from tests.helpers.fleet.setup import image_of, join, versions

POLICY = {
    "settings": {"appGateway": {"proxyTimeout": "42s"}},
    "applications": [{"name": "erp", "spec": {"description": "ERP"}}],
    "secrets": ["erp-oauth"],
}


def leave(member, name):
    async def leaving(cluster):
        async with Client(Credentials(member.fleet.hub.kubeconfig)) as hub:
            return await membership.leave(cluster, hub, name)

    return as_admin(member.cluster, leaving)


def test_join_sync_status_and_leave(small_fleet):
    fleet, alpha, cluster = small_fleet, small_fleet.alpha, small_fleet.hub
    hub = ("--hub-kubeconfig", cluster.kubeconfig)
    fleet.controller.start("--leader-elect")
    alpha.install_without_operator()
    options = ("--label=env=prod", "--allow=appGateway.image", "--image=example.com/operator")
    joined = program("fleet", "join", "alpha", *hub, *options, on=cluster)
    assert joined.returncode == 0, joined.stderr
    first = alpha.enrolment()
    assert first.token.value not in joined.stdout + joined.stderr
    assert (first.allowed, alpha.record()["metadata"]["labels"]) == (["appGateway.image"], {"env": "prod"})

    alpha.syncer.start("--leader-elect")
    alpha.join(ring="canary")
    assert (alpha.enrolment().allowed, alpha.record()["metadata"]["labels"]) == ([], {"ring": "canary"})
    assert alpha.enrolment().token.value != first.token.value
    assert alpha.join().record()["metadata"].get("labels") == {"ring": "canary"}
    assert image_of(cluster, workloads.SYNCER) == f"example.com/operator:{__version__}"
    # Both namespaces admit only restricted pods.
    for ref in (workloads.CONTROLLER, workloads.SYNCER):
        eventually(lambda: dig(cluster[ref], "status", "readyReplicas"))  # noqa: B023

    fleet.secret("erp-oauth", clientId="a")
    fleet.apply_policy("base", **POLICY)
    for item in ("Setting/appGateway.proxyTimeout", "Application/erp", "Secret/erp-oauth"):
        alpha.wait_for_item("base", item)
    alpha.report()
    fleet.wait_for_policy("base")
    assert [each for each in fleet.controller.requests() + alpha.syncer.requests() if each.code == 403] == []
    shown = program("fleet", "status", on=cluster)
    assert (shown.returncode, "Complete" in shown.stdout, "ring=canary" in shown.stdout) == (0, True, True)

    left = program("fleet", "leave", "alpha", *hub, on=cluster)
    assert left.returncode == 0, left.stderr
    assert alpha.setting("appGateway.proxyTimeout") == "42s"
    for kept in (alpha.application("erp"), alpha.secret("erp-oauth")):
        assert not names.has_label(kept, names.SYNCED_LABEL)
    granted = map(Ref.of, [*access.syncer_access(), *access.member_access("alpha")])
    gone = [*granted, workloads.SYNCER, names.ENROLMENT, names.CLUSTER.named("alpha")]
    assert [ref for ref in gone if ref in cluster] == []
    assert leave(alpha, "alpha") is False


def test_a_refused_join_or_leave_changes_nothing(small_fleet, tmp_path):
    alpha, hub = small_fleet.alpha.join(), small_fleet.hub
    hub.apply(names.CLUSTER.named("taken").new(spec={"clusterUID": "another"}))
    careless = yaml.safe_load(hub.kubeconfig.read_text())
    careless["clusters"][0]["cluster"] = {"server": hub.url, "insecure-skip-tls-verify": True}
    (tmp_path / "careless").write_text(yaml.safe_dump(careless))

    def assert_refused(words, attempt, *arguments):
        before = versions(hub)
        with pytest.raises(ExplainedError, match=words):
            attempt(alpha, *arguments)
        assert versions(hub) == before

    assert_refused("insecure-skip-tls-verify", join, "alpha", tmp_path / "careless")
    assert_refused("has joined as alpha", leave, "typo")
    assert_refused("another cluster than the current one", leave, "taken")
    hub.delete(names.ENROLMENT)  # So that only the hub can tell.
    assert_refused("has joined as alpha", join, "second")
    assert_refused("Another cluster has joined as taken", join, "taken")


def test_a_cluster_that_is_no_hub_is_told_so(cluster):
    hub = Credentials(cluster.kubeconfig)
    with pytest.raises(ExplainedError, match="is no hub; run `fleet init`"):
        as_admin(cluster, lambda client: membership.join(client, hub, membership.JoinOptions("alpha")))
    assert kinds.NAMESPACE.named(names.SYNC_NAMESPACE) not in cluster


@pytest.mark.parametrize("url", ["http://127.0.0.1", "127.0.0.1:1", "https://a:b@127.0.0.1", "https://[", ""])
def test_a_bad_hub_url(shared_cluster, url):
    with pytest.raises(ExplainedError, match="--hub-url"):
        arguments.check_hub(Credentials(shared_cluster.kubeconfig), url)


def test_the_operators_manifest_has_no_fleet_crd(manifest):
    assert not set(map(Ref.of, manifest)) & set(map(Ref.of, fleet_crds()))
