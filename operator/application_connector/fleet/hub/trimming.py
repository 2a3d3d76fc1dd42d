"""Cuts watched objects down to what the controller decides on, which bounds its memory. No I/O."""

import sys

from application_connector.fleet.members import HARMLESS_STATES, shorten
from application_connector.fleet.models import ItemState
from application_connector.kube.objects import Object, omit, pick

_METADATA = ("name", "namespace", "uid", "resourceVersion", "generation", "labels")


def trim_cluster(cluster: Object) -> Object:
    return _lean(cluster) | {"status": _shortened(cluster.get("status", {}))}


def trim_assignment(assignment: Object) -> Object:
    spec = omit(assignment["spec"], "settings", "applications")
    # Every cluster has the same items.
    spec["ids"] = {sys.intern(item): sys.intern(id_) for item, id_ in spec.get("ids", {}).items()}
    status = assignment.get("status", {})
    items = status.get("items", [])
    failed = [item for item in items if item["state"] not in HARMLESS_STATES]
    overridden = [item for item in items if item["state"] == ItemState.OVERRIDDEN]
    notable = [_shortened(item) for item in failed[:1] + overridden[:1]]
    return _lean(assignment) | {"spec": spec, "status": _shortened(status) | {"items": notable}}


def _lean(obj: Object) -> Object:
    return obj | {"metadata": pick(obj["metadata"], *_METADATA)}


def _shortened(block: Object) -> Object:
    return {key: shorten(value) if isinstance(value, str) else value for key, value in block.items()}
