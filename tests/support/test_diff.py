import json

import pytest

from application_connector.api import names
from application_connector.engine.apply import substance
from application_connector.kube import kinds
from application_connector.kube.objects import Kind
from application_connector.module import refs
from tests.harness.go_manager import install_go_release
from tests.harness.program import program
from tests.harness.relay import Relay
from tests.harness.users_data import census, store_agents_data

BOOKKEEPING = {refs.INVENTORY, refs.ISTIO_ACCESS}
NOT_THE_OPERATORS = ("ControllerRevision", "ApplicationConnector", "IPAddress", "Pod", "ReplicaSet")


def comparable(obj):
    if obj is None:
        return None
    obj = json.loads(json.dumps(substance(obj)))
    obj["metadata"].setdefault("annotations", {}).pop("deployment.kubernetes.io/revision", None)
    return obj


def everything(cluster):
    counted = {ref for ref in census(cluster) - BOOKKEEPING if ref.kind.name not in NOT_THE_OPERATORS}
    return {ref: comparable(cluster.get(ref)) for ref in counted}


def diff_of(module, spec=None):
    arguments = [] if spec is None else ["-f", "-"]
    result = program(
        "diff", "-o", "json", *arguments, on=module.cluster, stdin=json.dumps(module.ref.new(spec=spec))
    )
    assert result.returncode in (0, 1), result.stderr
    difference = json.loads(result.stdout)
    assert result.returncode == bool(difference["changes"])
    return difference


def assert_it_comes_true(difference, module, act):
    before = everything(module.cluster)
    act()
    module.reconcile_now()
    module.wait_until_settled()
    after = everything(module.cluster)

    shown = {Kind.of(each).named(each["name"], each["namespace"]): each for each in difference["changes"]}
    assert shown.keys() == {ref for ref in before | after if before.get(ref) != after.get(ref)}
    for ref, change in shown.items():
        assert (change["before"] is None, change["after"] is None) == (ref not in before, ref not in after)
        if change["action"] == "update":
            assert (comparable(change["before"]), comparable(change["after"])) == (before[ref], after[ref])
    rolled = [
        ref.name
        for ref in sorted(before)
        if ref.kind == kinds.DEPLOYMENT
        and before[ref]["spec"]["replicas"]
        and before[ref]["spec"]["template"] != after[ref]["spec"]["template"]
    ]
    assert difference["restarts"] == rolled


@pytest.mark.slow
def test_applying_a_file_changes_exactly_what_was_shown(module, cluster):
    store_agents_data(cluster)
    cluster.tls_secret("mine")
    module.reconcile_now()
    module.wait_until_settled()
    assert diff_of(module) == {"changes": [], "restarts": [], "notes": [], "hasProblems": False}

    for spec in (
        {"appGateway": {"proxyTimeout": "2m"}, "networkPoliciesEnabled": True, "tls": {"secretName": "mine"}},
        {"appConnValidator": {"env": [{"name": "A", "value": "1"}], "resources": {"limits": {"cpu": "0.7"}}}},
    ):
        assert_it_comes_true(diff_of(module, spec), module, lambda: module.create(**spec))  # noqa: B023


@pytest.mark.slow
def test_the_managers_pull_secret_reaches_every_workload_as_shown(module, cluster):
    def pull_secrets():
        pods = [module.deployment(name)["spec"]["template"] for name in (*names.WORKLOADS, names.CATALOG)]
        return [[each["name"] for each in pod["spec"]["imagePullSecrets"]] for pod in pods]

    module.set_spec(catalog={"enabled": True}, images={"pullSecrets": ["mine"]})
    module.wait_until_settled()
    module.operator.kill()
    manager = {"name": "manager", "image": "m:1", "env": [{"name": "SKR_IMG_PULL_SECRET", "value": "kymas"}]}
    pod = {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [manager]}}
    spec = {"replicas": 0, "selector": {"matchLabels": {"a": "b"}}, "template": pod}
    cluster.apply(kinds.DEPLOYMENT.named(names.MANAGER, names.NAMESPACE).new(spec=spec))

    env = {"SKR_IMG_PULL_SECRET": "kymas"}
    assert_it_comes_true(diff_of(module), module, lambda: module.operator.start(env=env))
    assert pull_secrets() == [["mine", "kymas"]] * 4

    for listed in (["kymas"], None):
        module.set_spec(images={"pullSecrets": listed})
        module.wait_for("Ready")
        assert pull_secrets() == [["kymas"]] * 4


@pytest.mark.slow
def test_a_takeover_and_drift_can_be_previewed_with_the_operator_down(connector, cluster, operator):
    cluster.install_istio()
    cluster.set_shoot_domain()
    cluster.tls_secret(names.KYMA_SECRET)
    install_go_release(cluster, "1.2.0")
    store_agents_data(cluster, names.KYMA_SECRET)
    cluster.kubectl("-n", names.NAMESPACE, "set", "env", f"deployment/{names.GATEWAY}", "KEPT=1")
    cluster.kubectl("-n", names.NAMESPACE, "rollout", "status", "deployment")
    for ref in (refs.GATEWAY, refs.VALIDATOR):
        cluster.patch(ref, {"spec": {"replicas": 2}}, subresource="scale")
    assert_it_comes_true(diff_of(connector), connector, operator.start)

    operator.kill()
    drift = '{"spec": {"revisionHistoryLimit": 1, "template": {"spec": {"nodeSelector": {"a": "b"}}}}}'
    cluster.kubectl("-n", names.NAMESPACE, "patch", "deployment", names.VALIDATOR, "--patch", drift)
    cluster.kubectl("-n", names.NAMESPACE, "rollout", "status", f"deployment/{names.VALIDATOR}")
    difference = diff_of(connector)
    assert difference["restarts"] == [names.VALIDATOR]
    assert_it_comes_true(difference, connector, operator.start)


def test_it_is_a_plain_unified_diff_that_writes_nothing_and_hides_secrets(module, cluster, tmp_path):
    module.operator.kill()
    served = refs.istio_secret(names.SERVED_SECRET)
    key = cluster[served]["data"]["tls.key"]
    cluster.patch(served, {"data": {"tls.key": "b3RoZXI="}})
    (file := tmp_path / "cr.json").write_text(
        json.dumps(module.ref.new(spec={"appGateway": {"logLevel": "warn"}}))
    )

    with Relay(cluster) as relay:
        kubeconfig = tmp_path / "kubeconfig"
        kubeconfig.write_text(cluster.kubeconfig.read_text().replace(cluster.url, relay.url))
        result = program("diff", "-f", file, "--kubeconfig", kubeconfig)

    assert relay.requests
    assert not any(request.is_write for request in relay.requests)
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert {"- - --logLevel=info", "+ - --logLevel=warn", '+ tls.key: "(hidden, changed)"'} <= set(lines)
    assert lines[-2:] == ["2 to update.", f"Would restart: {names.GATEWAY}."]
    assert not any(text in result.stdout for text in (key[:40], "b3RoZXI=", "\x1b"))

    manager = {
        "name": "manager",
        "image": "m:1",
        "env": [{"name": "IMAGE_COMPASS_RUNTIME_AGENT", "value": "near/a:1"}],
    }
    pod = {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [manager]}}
    spec = {"replicas": 0, "selector": {"matchLabels": {"a": "b"}}, "template": pod}
    cluster.apply(kinds.DEPLOYMENT.named(names.MANAGER, names.NAMESPACE).new(spec=spec))
    assert "image: near/a:1" in program("diff", on=cluster).stdout

    other = program("diff", "-f", "-", on=cluster, stdin=json.dumps(module.named("other").ref.new()))
    assert (other.returncode, "would be a duplicate" in other.stderr) == (2, True)


@pytest.mark.slow
def test_a_failing_or_refused_patch_is_named_and_promises_no_change(module, cluster):
    def patch(ref, op, path, value):
        target = {"kind": ref.kind.name, "name": ref.name}
        return {"target": target, "operations": [{"op": op, "path": path, "value": value}]}

    def last_lines(spec):
        result = program("diff", "-f", "-", on=cluster, stdin=json.dumps(module.ref.new(spec=spec)))
        assert result.returncode == 1, result.stderr
        return result.stdout.splitlines()[-3:]

    louder = {"logLevel": "debug"}
    failing = patch(refs.GATEWAY, "replace", "/spec/nothing", 1)
    note, *summary = last_lines({"appGateway": louder, "patches": [failing]})
    assert f"spec.patches[0] on Deployment {names.GATEWAY} fails" in note
    assert summary == ["Nothing would change.", "The module would be in Error."]

    module.set_spec(networkPoliciesEnabled=True)  # The next spec drops them, whatever else is refused.
    module.wait_for("Ready")
    unknown_field = patch(refs.GATEWAY, "add", "/spec/typo", 1)
    bad_value = patch(refs.VALIDATOR, "add", "/spec/revisionHistoryLimit", -1)
    spec = {"appGateway": louder, "runtimeAgent": {"podLabels": {"a": "b"}}}
    difference = diff_of(module, spec | {"patches": [unknown_field, bad_value]})
    policies = [each["action"] for each in difference["changes"] if each["kind"] == "NetworkPolicy"]
    assert policies == ["delete"] * 13
    changes = {each["name"]: each for each in difference["changes"] if each["kind"] != "NetworkPolicy"}
    assert changes.pop(names.RUNTIME_AGENT)["action"] == "update"
    assert changes.keys() == {names.GATEWAY, names.VALIDATOR}
    assert [(each["action"], each["after"]) for each in changes.values()] == [
        ("refused", changes[name]["before"]) for name in sorted([names.GATEWAY, names.VALIDATOR])
    ]
    assert ".spec.typo" in changes[names.GATEWAY]["refusal"]
    assert any(f"spec.patches[1] changes {refs.VALIDATOR}" in note for note in difference["notes"])
    assert (difference["restarts"], difference["hasProblems"]) == ([], True)

    cluster.kubectl("create", "clusterrole", "reader", "--verb=get,list", "--resource=*.*")
    cluster.kubectl(
        "create", "clusterrolebinding", "reader", "--clusterrole=reader", "--serviceaccount=default:default"
    )
    reader = cluster.plane.write_kubeconfig(
        "reader", cluster.plane.service_account_token("default", "default")
    )
    denied = program("diff", "-f", "-", "--kubeconfig", reader, stdin=json.dumps(module.ref.new(spec=spec)))
    assert (denied.returncode, "cannot patch" in denied.stderr) == (2, True), denied
