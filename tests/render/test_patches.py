import copy

import jsonpatch
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from application_connector.api.reasons import CertificateSource
from application_connector.api.spec import parse_spec
from application_connector.kube import kinds
from application_connector.render.certificates import certificate_objects
from application_connector.render.patches import apply_patches, explain_failures
from application_connector.render.pod_security import violations
from tests.harness.api import RefusedError
from tests.render.rendered import AGENT, GATEWAY, ISTIO_GATEWAY, Rendered

POD = "/spec/template/spec"
CONTAINER = f"{POD}/containers/0"
CONTEXT = f"{CONTAINER}/securityContext"
MODULE_LABEL = "kyma-project.io~1module"
DEPLOYMENT, CERTIFICATE = ("Deployment", GATEWAY), ("Certificate", "application-connector-gateway")


@pytest.fixture(scope="module")
def objects(everything):
    return Rendered([*everything, *certificate_objects(CertificateSource.CERT_MANAGER, None, "example.com")])


def add(path, value):
    return {"op": "add", "path": path, "value": value}


def remove(path):
    return {"op": "remove", "path": path}


def patches(target, *lists_of_operations):
    raw = [
        {"target": {"kind": target[0], "name": target[1]}, "operations": each} for each in lists_of_operations
    ]
    return parse_spec({"patches": raw}).patches


def test_patches_apply_in_order_to_a_copy(objects):
    before = copy.deepcopy(objects)
    first = [add("/metadata/annotations", {"a": "1"})]
    second = [{"op": "move", "from": "/metadata/annotations/a", "path": "/metadata/annotations/b"}]
    both = patches(DEPLOYMENT, first, second)
    patched, failures = apply_patches(both, objects)
    [changed] = Rendered(patched).differing_from(before)
    assert (changed["metadata"]["annotations"], failures) == ({"b": "1"}, [])
    assert (objects, both) == (before, patches(DEPLOYMENT, first, second))


@pytest.mark.parametrize(
    ("target", "operations", "words"),
    [
        (
            DEPLOYMENT,
            [remove("/spec/absent")],
            'operations[0] (remove "/spec/absent"): the rendered object has',
        ),
        (DEPLOYMENT, [{"op": "test", "path": "/kind", "value": "hunter2"}], "does not have that value"),
        (DEPLOYMENT, [{"op": "add", "path": "/spec/paused"}], "has no value"),
        (
            DEPLOYMENT,
            [{"op": "copy", "from": "/spec", "path": f"/spec/a{n}"} for n in range(32)],
            "too large",
        ),
        (DEPLOYMENT, [add("/apiVersion", "apps/v2")], "changes apiVersion"),
        (DEPLOYMENT, [add("/kind", "StatefulSet")], "changes kind"),
        (DEPLOYMENT, [add("/metadata/name", "other")], "changes metadata.name"),
        (DEPLOYMENT, [remove("/metadata/namespace")], "changes metadata.namespace"),
        (DEPLOYMENT, [remove(f"/metadata/labels/{MODULE_LABEL}")], "kyma-project.io/module"),
        (DEPLOYMENT, [add("/spec/selector/matchLabels/a", "b")], "changes spec.selector"),
        (DEPLOYMENT, [add("/spec/template/metadata/labels/app", "b")], "labels.app"),
        (DEPLOYMENT, [remove("/spec/template/metadata/labels/sidecar.istio.io~1inject")], "inject"),
        (DEPLOYMENT, [add(f"{POD}/serviceAccountName", "default")], "serviceAccountName"),
        (DEPLOYMENT, [add(f"{POD}/hostPID", True)], "hostPID, which the Pod Security level restricted"),
        (DEPLOYMENT, [add(f"{POD}/containers", 1)], "the form of a Deployment"),
        (DEPLOYMENT, [add("/spec/replicas", 3)], "autoscaling"),
        (("Deployment", AGENT), [add("/spec/replicas", 2)], "two pods"),
        (("Deployment", AGENT), [remove("/spec/strategy")], "two pods"),
        (("HorizontalPodAutoscaler", GATEWAY), [add("/spec/scaleTargetRef/name", AGENT)], "scaleTargetRef"),
        (("Service", GATEWAY), [remove("/spec/selector")], "changes spec.selector"),
        (("Gateway", ISTIO_GATEWAY), [add("/spec/servers/0/tls/mode", "SIMPLE")], "Gateway's tls"),
        (("Gateway", ISTIO_GATEWAY), [add("/spec/servers/-", {"hosts": ["*"]})], "Gateway's tls"),
        (CERTIFICATE, [add("/spec/secretName", "kyma-gateway-certs")], "spec.secretName"),
        (CERTIFICATE, [remove("/spec/secretTemplate")], "spec.secretTemplate.labels"),
    ],
)
def test_a_bad_patch_is_explained_and_takes_its_target_out(objects, target, operations, words):
    patched, failures = apply_patches(patches(target, [add("/metadata/labels/a", "b")], operations), objects)
    assert patched == [obj for obj in objects if obj is not objects.one(*target)]
    sentence = explain_failures(failures)
    assert sentence.startswith(f"spec.patches[1] on {' '.join(target)} ")
    assert words in sentence
    assert "hunter2" not in sentence


def test_an_absent_target_is_a_failure_unless_it_is_awaited(objects):
    [misspelt] = patches(("Deployment", GATEWAY[:-1]), [])
    patched, failures = apply_patches([misspelt], objects)
    assert patched == objects
    assert f"matches nothing (did you mean {GATEWAY}?)" in explain_failures(failures)
    assert apply_patches([misspelt], objects, awaited=[misspelt.target]) == (objects, [])


def pointers(value, prefix=""):
    steps = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else []
    for step, below in steps:
        pointer = f"{prefix}/{str(step).replace('/', '~1')}"
        yield from (pointer, f"{pointer}/-", *pointers(below, pointer))


def test_any_operations_give_a_failure_or_the_same_agent(objects):
    agent = objects.one("Deployment", AGENT)
    places = st.sampled_from(list(pointers(agent)))
    values = st.sampled_from([None, 0, 2, True, "text", [], [1], [{}], {}, {"a": None}])
    ops = st.sampled_from(["add", "remove", "replace", "move", "copy", "test"])
    operation = st.fixed_dictionaries({"op": ops, "path": places, "from": places, "value": values})

    @settings(max_examples=300, derandomize=True, deadline=None, database=None)
    @given(st.lists(operation, min_size=1, max_size=2))
    def check(operations):
        patched, failures = apply_patches(patches(("Deployment", AGENT), operations), [agent])
        assert len(patched) + len(failures) == 1
        for obj in patched:
            assert (obj["metadata"]["name"], obj["spec"]["selector"]) == (AGENT, agent["spec"]["selector"])
            assert obj["spec"]["replicas"] in (0, 1)

    check()


POD_CHANGES = [
    [],
    *([add(f"{POD}/{field}", True)] for field in ("hostNetwork", "hostPID", "hostIPC")),
    [add(f"{POD}/volumes", [{"name": "a", "emptyDir": {}}, {"name": "b", "secret": {"secretName": "b"}}])],
    [add(f"{POD}/volumes", [{"name": "a", "hostPath": {"path": "/a"}}])],
    [add(f"{POD}/initContainers", [{"name": "a", "image": "a"}])],
    [add(f"{POD}/securityContext/runAsUser", 0)],
    [add(f"{POD}/securityContext/sysctls", [{"name": "net.ipv4.tcp_syncookies", "value": "1"}])],
    [add(f"{POD}/securityContext/sysctls", [{"name": "net.core.somaxconn", "value": "1"}])],
    *(
        [remove(f"{CONTEXT}/{field}")]
        for field in ("runAsNonRoot", "allowPrivilegeEscalation", "capabilities")
    ),
    *(
        [remove(f"{CONTEXT}/{field}"), remove(f"{POD}/securityContext/{field}")]
        for field in ("runAsNonRoot", "seccompProfile")
    ),
    [add(f"{CONTEXT}/runAsNonRoot", False)],
    [add(f"{CONTEXT}/readOnlyRootFilesystem", False)],
    *([add(f"{CONTEXT}/capabilities/add", [name])] for name in ("NET_BIND_SERVICE", "NET_RAW")),
    *([add(f"{CONTEXT}/{field}", {"type": "Unconfined"})] for field in ("seccompProfile", "appArmorProfile")),
    *([add(f"{CONTEXT}/seLinuxOptions", {"type": name})] for name in ("container_t", "spc_t")),
    [add(f"{CONTAINER}/ports/0/hostPort", 8080)],
    [add(f"{CONTAINER}/livenessProbe/httpGet/host", "example.com")],
]


def test_restricted_means_what_it_does_to_the_api_server(cluster, objects):
    cluster.apply(kinds.NAMESPACE.named("default").new({"pod-security.kubernetes.io/enforce": "restricted"}))
    foreign = [remove(f"{POD}/serviceAccountName"), remove(f"{POD}/priorityClassName")]

    def is_admitted(template):
        try:
            return bool(
                cluster.create(kinds.POD.named("a", "default").new(spec=template["spec"]), dry_run=True)
            )
        except RefusedError as refusal:
            if "violates PodSecurity" not in refusal.message:
                raise
            return False

    for change in POD_CHANGES:
        template = jsonpatch.apply_patch(objects.one(*DEPLOYMENT), foreign + change)["spec"]["template"]
        assert is_admitted(template) == (not list(violations(template))), change
