"""What a patch may not do to an object."""

from collections.abc import Iterator

from application_connector.api import names
from application_connector.kube.objects import Object, dig
from application_connector.render.pod_security import violations

_POD = ("spec", "template")
_FIXED = [
    ("apiVersion",),
    ("kind",),
    ("metadata", "name"),
    ("metadata", "namespace"),
    ("spec", "selector"),
    ("spec", "podSelector"),
    (*_POD, "spec", "serviceAccountName"),
    (*_POD, "spec", "serviceAccount"),
    (*_POD, "metadata", "labels", names.SIDECAR_LABEL),
    (*_POD, "metadata", "annotations", names.SIDECAR_LABEL),
    # An autoscaler could be turned on the agent, and a Certificate on a Secret that is not ours.
    ("spec", "scaleTargetRef"),
    ("spec", "secretName"),
]
_LABELS = [
    ("metadata", "labels"),
    (*_POD, "metadata", "labels"),
    ("spec", "secretTemplate", "labels"),
    ("spec", "secretLabels"),
]


def objection(before: Object, after: Object) -> str | None:
    """Why the change is refused, if it is."""
    try:
        return next(_objections(before, after), None)
    except (AttributeError, KeyError, TypeError):
        return f"the result does not have the form of a {before['kind']}"


def _objections(before: Object, after: Object) -> Iterator[str]:
    owner_labels = [(*labels, key) for labels in _LABELS for key in names.OWNER_LABELS]
    selected = dig(before, "spec", "selector", "matchLabels", default={})
    selector_labels = [(*_POD, "metadata", "labels", key) for key in selected]
    for path in (*_FIXED, *owner_labels, *selector_labels):
        if dig(before, *path) != dig(after, *path):
            yield f"it changes {'.'.join(path)}"
    if before["kind"] == "Gateway":
        tls, servers = before["spec"]["servers"][0]["tls"], after["spec"]["servers"]
        if not servers or any(server.get("tls") != tls for server in servers):
            yield "it changes the Gateway's tls, which follows spec.tls"
    if before["kind"] == "Deployment":
        yield from _on_replicas(before["spec"], after["spec"])
        for violation in violations(after["spec"]["template"]):
            yield f"its pods would have {violation}, which the Pod Security level restricted forbids"


def _on_replicas(before: Object, after: Object) -> Iterator[str]:
    if "replicas" not in before:
        if "replicas" in after:
            yield "the replicas belong to the autoscaler, which the field autoscaling sets"
    elif after.get("replicas") not in (0, before["replicas"]) or after.get("strategy") != before["strategy"]:
        yield "the agent must never have two pods, nor one before it is configured"
