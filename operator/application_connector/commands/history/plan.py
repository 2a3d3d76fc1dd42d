"""Which revision a rollback returns to, the spec that it writes, and who may undo that. No I/O."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from application_connector.api.reasons import ConditionType, Reason
from application_connector.commands.history.changes import Comparer, FieldChange, default_image_changes
from application_connector.errors import ExplainedError
from application_connector.fleet import names as fleet
from application_connector.fleet.sync.trust import is_under
from application_connector.kube.objects import Object, condition, dig, omit, pick
from application_connector.module import refs
from application_connector.module.observed import valid_spec
from application_connector.module.revisions.revision import StoredRevision, settings_of, were_ready
from application_connector.module.status import stored_status

_KEPT = ("domainName", "additionalDomains", "clientTrust", "suspend", "rollout", "deletionPolicy")
_TLS_SOURCE = ("secretName", "issuerRef")
_CERTIFICATE_KINDS = {kind.name for kind in refs.CERTIFICATE_KINDS}
_BY_HAND = "edit the spec by hand"

_KUSTOMIZE = "kustomize.toolkit.fluxcd.io"


@dataclass(frozen=True)
class RollbackPlan:
    target: StoredRevision
    spec: Object | None
    """None if there is nothing to write."""
    changes: list[FieldChange]
    kept: list[str]
    """The fields that stay as they are, though the revision has them otherwise."""
    notes: list[str]


def plan_rollback(resource: Object, revisions: Sequence[StoredRevision], to: str | None) -> RollbackPlan:
    target = _previous(resource, revisions) if to is None else _named(to, resource, revisions)
    present, earlier = resource.get("spec", {}), target.data.spec
    if earlier is None:
        raise ExplainedError(
            f"The spec of revision {target.number} is unknown, since it was edited before the operator "
            f"first stored a revision; {_BY_HAND}."
        )
    if target.data.parsed_spec is None:
        raise ExplainedError(
            f"The spec of revision {target.number} is not valid for this program; use the program of "
            f"release {target.data.version}, or {_BY_HAND}."
        )
    spec, comparer = restored_spec(present, earlier), Comparer([present, earlier])
    kept = [each.field for each in comparer.specs(earlier, spec) if each.before or each.after]
    notes = list(_notes(resource, resource | {"spec": spec}, target, revisions[0]))
    return RollbackPlan(target, None if spec == present else spec, comparer.specs(present, spec), kept, notes)


def restored_spec(present: Object, earlier: Object) -> Object:
    """The earlier spec, with the present certificate, client trust, domains and controls."""
    spec = omit(earlier, *_KEPT, "tls", "patches") | pick(present, *_KEPT)
    tls = omit(earlier.get("tls", {}), *_TLS_SOURCE) | pick(present.get("tls", {}), *_TLS_SOURCE)
    patches = _restored_patches(present.get("patches", []), earlier.get("patches", []))
    blocks = {"tls": tls, "patches": patches}
    return spec | {key: value for key, value in blocks.items() if value or present.get(key) == value}


def _restored_patches(present: list[Object], earlier: list[Object]) -> list[Object]:
    def split(patches: list[Object]) -> tuple[list[Object], list[Object]]:
        for_certificates = [each for each in patches if dig(each, "target", "kind") in _CERTIFICATE_KINDS]
        return [each for each in patches if each not in for_certificates], for_certificates

    wanted = split(earlier)[0], split(present)[1]
    # Another order alone would count as a new revision.
    return next((each for each in (present, earlier) if split(each) == wanted), [*wanted[0], *wanted[1]])


def _previous(resource: Object, revisions: Sequence[StoredRevision]) -> StoredRevision:
    """The latest Ready revision with other settings than the resource's."""
    ready = were_ready(revisions)
    if (
        ready
        and _has_settings_of(resource, ready[0])
        and _is_upgrade_unfinished(resource, revisions[0], ready[0])
    ):
        raise ExplainedError(
            f"The settings are those of revision {ready[0].number}, and what has not rolled out is a new "
            "release of the operator; install the earlier release again, or choose a revision with --to."
        )
    for each in ready:
        if not _has_settings_of(resource, each):
            return each
    raise ExplainedError(
        "There is nothing to roll back to, since no stored revision with other settings has been Ready; "
        f"{_BY_HAND}."
    )


def _is_upgrade_unfinished(resource: Object, applied: StoredRevision, last_ready: StoredRevision) -> bool:
    """If so, the user wants the earlier release back, and undoing an older edit would not help."""
    ready = condition(resource, ConditionType.READY)
    is_current = ready.get("observedGeneration") == resource["metadata"]["generation"]
    if is_current and ready["reason"] == Reason.ROLLED_BACK:
        return True
    return applied.data.source != last_ready.data.source and _has_settings_of(resource, applied)


def _named(to: str, resource: Object, revisions: Sequence[StoredRevision]) -> StoredRevision:
    for each in revisions:
        if to in (str(each.number), each.data.digest):
            return each
    if any(each.revision == to for each in stored_status(resource).history or []):
        raise ExplainedError(
            f"Revision {to} is in status.history, but its spec is not stored; choose one that "
            f"`history` lists, or {_BY_HAND}."
        )
    raise ExplainedError(
        f"No revision '{to[:40]}' is stored; give --to a number or a digest that `history` lists."
    )


def _has_settings_of(resource: Object, revision: StoredRevision) -> bool:
    present, stored = valid_spec(resource), revision.data.parsed_spec
    return bool(present and stored and settings_of(present) == settings_of(stored))


def _notes(before: Object, after: Object, target: StoredRevision, applied: StoredRevision) -> Iterator[str]:
    running, stays = stored_status(before).version, "A rollback does not bring back"
    if running and running != target.data.version:
        yield (
            f"Revision {target.number} was rendered by release {target.data.version}. {stays} a release, "
            f"so {running} renders this spec, with its own default images."
        )
    elif default_image_changes(target.data, applied.data):
        yield f"Revision {target.number} had other default images. {stays} the operator's defaults."
    if valid_spec(after) is None:
        yield "The spec is still invalid, because of a field that is kept; `status` names it."
    if after == before:
        return
    if dig(after, "spec", "suspend"):
        yield "Nothing is applied until you set spec.suspend to false."
    if dig(after, "spec", "rollout", "paused") and not _has_settings_of(after, applied):
        yield f"The workloads stay at revision {applied.number} until you set spec.rollout.paused to false."


def other_writers(resource: Object, changed: Iterable[str], synced: Collection[str] | None) -> Iterator[str]:
    """A sentence for each tool that writes the spec too. lifecycle-manager only ever creates it.

    `synced` are the settings that the fleet sets, or None if that cannot be read.
    """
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
