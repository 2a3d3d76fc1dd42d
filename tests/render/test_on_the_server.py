"""What a real API server makes of the rendered objects."""

import json

import pytest

from application_connector.kube import kinds
from application_connector.kube.objects import Ref
from tests.harness.api import FIELD_MANAGER, RefusedError
from tests.harness.waiting import eventually
from tests.render.rendered import WORKLOADS

ISTIO_KINDS = ("Gateway", "VirtualService")


def apply_strictly(cluster, obj):
    query = {"fieldManager": FIELD_MANAGER, "fieldValidation": "Strict", "dryRun": "All"}
    return cluster.request("PATCH", Ref.of(obj).path, obj, "application/apply-patch+yaml", **query)


def owned_part(value, owned):
    """What managedFields attribute to us. An atomic list or map comes whole, with the server's defaults."""
    if not owned:
        return value
    if isinstance(value, dict):
        return {
            key: owned_part(item, owned[f"f:{key}"]) for key, item in value.items() if f"f:{key}" in owned
        }
    return [
        owned_part(item, fields)
        for item in value
        for key, fields in owned.items()
        if key.startswith("k:") and json.loads(key[2:]).items() <= item.items()
    ]


def assert_stored_as_written(cluster, obj):
    stored = apply_strictly(cluster, obj)
    [entry] = stored["metadata"]["managedFields"]
    ours = owned_part(stored, entry["fieldsV1"])
    address = Ref.of(obj).new()
    assert address | ours | {"metadata": address["metadata"] | ours["metadata"]} == obj


def test_built_in_objects_are_stored_as_written(cluster, everything):
    cluster.apply(kinds.NAMESPACE.named("istio-system").new())
    for obj in everything:
        if obj["kind"] not in ISTIO_KINDS:
            assert_stored_as_written(cluster, obj)


def test_pods_pass_the_restricted_level(cluster, everything):
    enforce = {"pod-security.kubernetes.io/enforce": "restricted"}
    cluster.patch(kinds.NAMESPACE.named("kyma-system"), {"metadata": {"labels": enforce}})
    for obj in everything.of_kind("ServiceAccount", "PriorityClass"):
        cluster.apply(obj)

    def refusal(name, **changes):
        pod = kinds.POD.named(name, "kyma-system").new(spec=everything.pod(name)["spec"] | changes)
        try:
            cluster.create(pod, dry_run=True)
        except RefusedError as error:
            return error.message
        return ""

    for name in WORKLOADS:
        # Admission has caught up once it refuses a careless pod for the right reason.
        eventually(lambda name=name: 'violates PodSecurity "restricted' in refusal(name, hostPID=True))
        assert refusal(name) == ""


def test_istio_objects_are_accepted_under_istios_own_crds(cluster, render):
    cluster.install_real_crds("istio")
    for version in ("v1", "v1beta1"):
        gateway, virtual_service = render(istio_version=version).of_kind(*ISTIO_KINDS)
        assert_stored_as_written(cluster, gateway)
        assert_stored_as_written(cluster, virtual_service)

    with pytest.raises(RefusedError, match="sever"):
        apply_strictly(cluster, gateway | {"spec": {"severs": []}})
