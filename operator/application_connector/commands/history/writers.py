"""Who else writes the resource's spec, and so may undo a rollback. No I/O.

lifecycle-manager is not among them: it creates the resource once, and never updates it.
"""

from collections.abc import Collection, Iterable, Iterator

from application_connector.fleet import names as fleet
from application_connector.fleet.sync.trust import is_under
from application_connector.kube.objects import Object, dig

_KUSTOMIZE = "kustomize.toolkit.fluxcd.io"


def other_writers(resource: Object, changed: Iterable[str], synced: Collection[str] | None) -> Iterator[str]:
    """A sentence for each. `synced` are the settings that the fleet sets, or None if that cannot be read."""
    metadata = resource["metadata"]
    marks = metadata.get("labels", {}) | metadata.get("annotations", {})
    # Field managers, the keys of labels and annotations, and the kinds of owners.
    signs = {*marks, *(each["manager"] for each in metadata.get("managedFields", []))}
    signs |= {each["kind"] for each in dig(metadata, "ownerReferences", default=[])}

    is_left_alone = marks.get(f"{_KUSTOMIZE}/reconcile", "").lower() == "disabled" or (
        marks.get(f"{_KUSTOMIZE}/ssa", "").lower() in ("ignore", "ifnotpresent")
    )
    tools = []
    if signs & {f"{_KUSTOMIZE}/name", "kustomize-controller"} and not is_left_alone:
        tools.append(("Flux", "at its next reconciliation", "its source"))
    if signs & {"helm.toolkit.fluxcd.io/name", "helm-controller"}:
        tools.append(("Flux", "at the next upgrade or drift correction", "the HelmRelease"))
    if signs & {"argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance", "argocd-controller"}:
        tools.append(("Argo CD", "at its next sync, or at once with self-heal", "its source"))
    if signs & {"AppliedManifestWork", "work-agent"}:
        tools.append(("Open Cluster Management", "unless it only creates it", "the ManifestWork"))
    for tool, when, where in tools:
        yield f"{tool} manages this resource and will write the spec again {when}; change {where} too."
    if not tools and signs & {"kubectl", "kubectl-client-side-apply"}:
        yield "It was applied from a file; change that too, or the next `kubectl apply` undoes this."

    remedy = (
        f"change the policy on the hub, or list the fields in the annotation {fleet.KEEP_LOCAL_ANNOTATION}"
    )
    if synced is None:
        if fleet.FIELD_MANAGER in signs:
            yield f"The fleet has set fields of this resource, and may write them again; {remedy}."
        return
    settings = {field.partition("[")[0] for field in changed}
    if undone := sorted(each for each in settings if is_under(each.removeprefix("spec."), synced)):
        yield f"The fleet will write {', '.join(undone)} again; {remedy}."
