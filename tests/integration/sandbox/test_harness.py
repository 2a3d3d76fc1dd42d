"""Every other test trusts these."""

from datetime import UTC, datetime, timedelta

import pytest

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.kube.objects import Kind, Ref, dig
from application_connector.pki.issuing import KeyPair
from application_connector.sandbox import stand_ins
from tests.harness.api import Api, RefusedError
from tests.harness.waiting import eventually

NOTE = kinds.CONFIG_MAP.named("note", names.NAMESPACE)
OUR_CRD = kinds.CRD.named(stand_ins.CONNECTOR.kind.crd_name)


def is_refused(request, *arguments, **options):
    try:
        request(*arguments, **options)
    except RefusedError:
        return True
    return False


def test_reset_brings_back_the_schema_of_a_replaced_or_deleted_crd(cluster):
    bad = stand_ins.CONNECTOR.new(spec={"appGateway": {"logLevel": 3}})
    lenient = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    path = "/spec/versions/0/schema/openAPIV3Schema"
    cluster.patch(OUR_CRD, [{"op": "replace", "path": path, "value": lenient}])
    eventually(lambda: cluster.apply(bad))
    cluster.reset()
    assert is_refused(cluster.apply, bad)

    cluster.remove_crds(stand_ins.CONNECTOR.kind)
    cluster.reset()
    cluster.apply(stand_ins.CONNECTOR.new(spec={}))


def test_reset_undoes_finalizers_crds_namespaces_and_edited_rbac(cluster, manifest):
    role = next(Ref.of(obj) for obj in manifest if obj["kind"] == "ClusterRole")
    rules = cluster[role]["rules"]
    cluster.install_istio()
    cluster.set_shoot_domain()
    cluster.apply(stand_ins.CONNECTOR.new(spec={}))
    cluster.patch(stand_ins.CONNECTOR, {"metadata": {"finalizers": ["example.com/never"]}})
    cluster.patch(role, {"rules": []})
    cluster.delete(OUR_CRD)
    cluster.delete(stand_ins.KYMA_NAMESPACE)

    cluster.reset()

    assert cluster[role]["rules"] == rules
    assert [Ref.of(crd) for crd in cluster.list(kinds.CRD)] == [OUR_CRD]
    for ref in (stand_ins.CONNECTOR, stand_ins.SHOOT_INFO, stand_ins.ISTIO_NAMESPACE):
        assert ref not in cluster
    assert is_refused(cluster.request, "GET", "/apis/networking.istio.io/v1")
    cluster.apply(stand_ins.CONNECTOR.new(spec={}))


def test_reset_lifts_an_admission_policy(cluster):
    policy = Kind("admissionregistration.k8s.io", "ValidatingAdmissionPolicy").named("no")
    binding = Kind(policy.kind.group, "ValidatingAdmissionPolicyBinding").named("no")
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"], "operations": ["*"]}
    spec = {"matchConstraints": {"resourceRules": [rule]}, "validations": [{"expression": "false"}]}
    cluster.apply(policy.new(spec=spec))
    cluster.apply(binding.new(spec={"policyName": "no", "validationActions": ["Deny"]}))
    eventually(lambda: is_refused(cluster.apply, NOTE.new(), dry_run=True))
    cluster.reset()
    assert not is_refused(cluster.apply, NOTE.new())


def test_writes_are_the_operators_own_real_ones_since_the_mark(cluster, operator):
    as_operator = Api(operator.kubeconfig())
    inventory = kinds.CONFIG_MAP.named(names.INVENTORY, names.NAMESPACE)
    as_operator.apply(inventory.new())
    cluster.mark()
    cluster.apply(NOTE.new())
    as_operator.get(inventory)
    as_operator.apply(inventory.new(), dry_run=True)
    as_operator.apply(inventory.new(data={"a": "b"}))
    assert [(w.verb, w.resource, w.name) for w in cluster.writes()] == [
        ("patch", "configmaps", inventory.name)
    ]


def test_the_operators_token_is_no_admins(cluster, operator):
    with pytest.raises(RefusedError, match=f"403.*{names.MANAGER}"):
        Api(operator.kubeconfig()).list(kinds.SECRET, "kube-system")


def test_kubectl_edit_is_kubectls_own(cluster):
    cluster.apply(NOTE.new(data={"text": "old \x85 \U0001f600"}))
    assert cluster[NOTE]["data"] == {"text": "old \x85 \U0001f600"}
    cluster.kubectl_edit(NOTE, lambda note: note.update(data={"text": "new"}))
    note = cluster[NOTE]
    assert note["data"] == {"text": "new"}
    assert "kubectl-edit" in [entry["manager"] for entry in note["metadata"]["managedFields"]]

    refused = cluster.kubectl_edit(NOTE, lambda note: note.update(data={"no key": "x"}), check=False)
    assert refused.returncode == 1
    assert cluster[NOTE] == note


def test_istio_can_go_with_its_namespace_and_come_back_in_another_version(cluster):
    cluster.install_istio()
    expired = cluster.tls_secret("old", validity=timedelta(days=-1))
    assert KeyPair.from_secret_data(expired["data"]).certificate.not_valid_after_utc < datetime.now(UTC)
    cluster.remove_istio()
    cluster.install_istio(["v1beta1"])
    assert Ref.of(expired) not in cluster
    gateway = stand_ins.GATEWAY.at("v1beta1").named("g", names.ISTIO_NAMESPACE)
    assert dig(cluster.apply(gateway.new(spec={"servers": []})), "spec") == {"servers": []}


def test_real_crds_check_what_the_stand_ins_let_through(cluster):
    cluster.install_real_crds("istio")
    with pytest.raises(RefusedError, match="servers"):
        cluster.apply(stand_ins.GATEWAY.named("g", "default").new(spec={"servers": "many"}))


def test_the_module_is_at_rest_when_a_test_gets_it(module):
    assert module.status()["state"] == "Ready"
    assert module.deployment(names.GATEWAY)["status"]["readyReplicas"] == 2
    assert module.operator.probe("/readyz") == 200


def test_a_wait_gives_up_when_the_operator_has_crashed(connector, operator):
    connector.create()
    operator.start("--no-such-flag")
    with pytest.raises(RuntimeError, match="The operator ended with 2"):
        connector.wait_for("Ready")
