import json

from application_connector.kube.objects import Ref
from tests.harness.api import FIELD_MANAGER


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
