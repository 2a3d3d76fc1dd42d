"""trustedCAs, ingressOnly and ingressAddress, with the real operator. No Istio enforces the policy here."""

import base64
import tarfile

import pytest

from application_connector.api import names
from application_connector.api.spec import TrustedCAs
from application_connector.kube import kinds
from application_connector.module import refs
from application_connector.module.facts import Unknown
from application_connector.module.trusted_cas import digest_or_problem
from application_connector.pki import issuing
from tests.harness.program import program
from tests.harness.waiting import eventually
from tests.lifecycle.scenes import rollouts

CA, OTHER_CA = (issuing.issue(common_name=name, is_ca=True) for name in ("one", "two"))
PEM = CA.certificate_pem
CAS = kinds.CONFIG_MAP.named("corporate", names.NAMESPACE)
SOURCE = TrustedCAs(config_map_name=CAS.name)
POLICY, INGRESS = refs.INGRESS_ONLY_POLICY, refs.INGRESS_SERVICE


def holding(text):
    return CAS.new(data={"ca.crt": text})


@pytest.mark.parametrize(
    ("config_map", "reason", "words"),
    [
        (None, "TrustedCAsInvalid", "ConfigMap kyma-system/corporate does not exist"),
        (CAS.new(data={"other": PEM}), "TrustedCAsInvalid", "has no key ca.crt"),
        (holding(""), "TrustedCAsInvalid", "no PEM certificate"),
        (holding(CA.key_pem), "TrustedCAsInvalid", "no PEM certificate"),
        (holding(PEM + PEM[:200]), "TrustedCAsInvalid", "no PEM certificate"),
        (Unknown("timed out"), "ReadFailed", "stays as it is"),
    ],
)
def test_a_config_map_without_cas_is_named(config_map, reason, words):
    found = digest_or_problem(SOURCE, config_map)
    assert (found.type, found.reason) == ("GatewayReady", reason)
    assert words in found.message


def test_the_digest_follows_only_the_keys_content():
    same = [holding(PEM), CAS.new(data={"ca.crt": PEM, "other": "text"})]
    same.append(CAS.new(binaryData={"ca.crt": base64.b64encode(PEM.encode()).decode()}))
    [digest] = {digest_or_problem(SOURCE, each) for each in same}
    more = digest_or_problem(SOURCE, holding(f"# Zürich\n{PEM}{OTHER_CA.certificate_pem}"))
    assert (type(digest), type(more), digest == more) == (str, str, False)


def test_the_gateway_rolls_for_new_cas_and_never_for_lost_ones(cluster, module):
    before = rollouts(cluster)

    def has_rolled(times):
        return rollouts(cluster) == before | {names.GATEWAY: before[names.GATEWAY] + times}

    module.set_spec(appGateway={"trustedCAs": {"configMapName": CAS.name}})
    assert str(CAS) in module.wait_for("Error", "TrustedCAsInvalid")["description"]
    assert has_rolled(0)

    for times, ca in enumerate((CA, OTHER_CA), 1):
        cluster.apply(holding(ca.certificate_pem))
        eventually(lambda: has_rolled(times))  # noqa: B023
        module.wait_until_settled()

    running = module.deployment(names.GATEWAY)["spec"]
    cluster.delete(CAS)
    module.set_spec(appGateway={"logLevel": "debug"})
    module.wait_for("Error", "TrustedCAsInvalid")
    assert module.deployment(names.GATEWAY)["spec"] == running
    report = " ".join(program("diagnose", on=cluster).stdout.split())
    assert f"{CAS} does not exist" in report
    assert "set spec.appConnValidator.ingressOnly to true" in report

    cluster.delete(refs.GATEWAY)
    eventually(lambda: "--logLevel=debug" in module.container(names.GATEWAY)["args"])
    module.set_spec(appGateway={"trustedCAs": None})
    module.wait_for("Ready")
    assert "volumes" not in module.deployment(names.GATEWAY)["spec"]["template"]["spec"]


@pytest.mark.slow
def test_the_policy_waits_for_its_crd_heals_and_is_found_without_an_inventory(
    cluster, module, operator, tmp_path
):
    cluster.remove_crds(POLICY.kind)
    module.reconcile_now()
    module.wait_for("Ready")
    label = {"op": "add", "path": "/metadata/labels/team", "value": "a"}
    patch = {"target": {"kind": POLICY.kind.name, "name": POLICY.name}, "operations": [label]}
    module.set_spec(appConnValidator={"ingressOnly": True}, patches=[patch])
    assert POLICY.kind.crd_name in module.wait_for("Error", "IstioMissing")["description"]

    cluster.install_istio()
    module.wait_for("Ready")
    wanted = cluster[POLICY]["spec"]
    cluster.patch(POLICY, {"spec": {"action": "ALLOW", "rules": [{}]}}, manager="kubectl-edit")
    eventually(lambda: cluster[POLICY]["spec"] == wanted)
    cluster.delete(POLICY)
    eventually(lambda: cluster[POLICY]["spec"] == wanted)

    program("gather", "--output", tmp_path / "support.tar.gz", on=cluster)
    with tarfile.open(tmp_path / "support.tar.gz") as archive:
        assert any(b"notNamespaces" in archive.extractfile(each).read() for each in archive if each.isfile())

    operator.kill()
    cluster.delete(refs.INVENTORY)
    module.set_spec(appConnValidator={"ingressOnly": None}, patches=None)
    operator.start()
    module.wait_for("Ready")
    assert POLICY not in cluster


@pytest.mark.slow
def test_the_ingress_address_follows_the_service_and_outlasts_a_refused_read(cluster, module, operator):
    assert "ingressAddress" not in module.status()
    cluster.apply(INGRESS.new(spec={"type": "LoadBalancer", "ports": [{"port": 443}]}))
    for key, address in (("ip", "192.0.2.7"), ("hostname", "lb.example.com")):
        cluster.patch(
            INGRESS, {"status": {"loadBalancer": {"ingress": [{key: address}]}}}, subresource="status"
        )
        eventually(lambda: module.status()["ingressAddress"] == address)  # noqa: B023
    assert "lb.example.com" in program("status", on=cluster).stdout

    operator.kill()
    rules = [rule for rule in cluster[refs.ISTIO_ACCESS_ROLE]["rules"] if rule["resources"] != ["services"]]
    cluster.patch(refs.ISTIO_ACCESS_ROLE, {"rules": rules})
    cluster.mark()
    operator.start()
    module.reconcile_now()
    assert any(each.code == 403 and each.resource == "services" for each in cluster.requests())
    assert module.wait_for("Ready")["ingressAddress"] == "lb.example.com"
    operator.wait_until_ready()
