"""When the workloads stay at a stored revision and not at the spec, and what is applied then. No I/O."""

import copy
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from application_connector.api import names
from application_connector.api.patches import Patch
from application_connector.api.reasons import ConditionType, Reason
from application_connector.api.spec import InvalidSpecError, Spec, parse_spec
from application_connector.kube.objects import Object, Ref, dig
from application_connector.module import refs
from application_connector.module.conditions import Condition, failed, warning
from application_connector.module.dependencies import domain_in_use
from application_connector.module.facts import Facts
from application_connector.module.inventory import IngressSettings, PersistedState, RolledBack
from application_connector.module.revisions.revision import StoredRevision, is_revisioned, were_ready
from application_connector.module.workloads import Workloads, deployment_of, failures

# They name the host and the client CA that the Istio Gateway uses, which no revision holds.
_FOLLOW_THE_GATEWAY = ("APP_CA_CERTIFICATES_SECRET", "APP_RUNTIME_EVENTS_URL", "APP_RUNTIME_CONSOLE_URL")


@dataclass(frozen=True)
class Pin:
    revision: StoredRevision | None
    """None if a pause finds none stored. The workloads are then left alone."""
    is_paused: bool = False
    rolled_back: RolledBack | None = None

    @property
    def objects(self) -> dict[Ref, Object]:
        return self.revision.data.objects if self.revision else {}


def plan_pin(
    spec: Spec,
    source: str,
    resource: Object,
    state: PersistedState,
    revisions: Sequence[StoredRevision],
    workloads: Workloads,
) -> Pin | None:
    """None means that the spec is applied."""
    token, paused = dig(resource, "metadata", "annotations", names.RECONCILE_ANNOTATION), spec.rollout.paused
    may_roll_back = spec.rollout.on_failure == "Rollback"
    earlier = state.rolled_back
    is_standing = earlier and earlier.source == source and token in (None, earlier.reconcile_now)
    target = next((each for each in revisions if earlier and each.ref.name == earlier.to), None)
    if may_roll_back and is_standing and target:
        return Pin(target, paused, earlier)
    if paused and revisions:
        return Pin(revisions[0], is_paused=True)
    if paused:
        # A first install goes ahead, since there is nothing to freeze.
        was_applied = state.adopted or dig(resource, "status", "history")
        is_running = any(deployment_of(workloads, ref) for ref in workloads)
        return Pin(None, is_paused=True) if was_applied and is_running else None
    if may_roll_back and (found := _rollback(source, revisions, workloads)):
        target, cause = found
        record = RolledBack(
            source=source,
            failed=revisions[0].data.digest,
            to=target.ref.name,
            cause=cause,
            reconcile_now=token,
        )
        return Pin(target, rolled_back=record)
    return None


def _rollback(
    source: str, revisions: Sequence[StoredRevision], workloads: Workloads
) -> tuple[StoredRevision, str] | None:
    """The revision to return to and why, if the applied one is failing because of an edit or an upgrade."""
    if not revisions or revisions[0].data.source != source or revisions[0].has_rolled_out:
        return None
    applied, target = revisions[0], next(iter(were_ready(revisions[1:])), None)
    if target is None or target.data.source == source:
        return None
    for ref, cause in failures(workloads).items():
        if applied.data.objects.get(ref) != target.data.objects.get(ref):
            return target, cause
    return None


def why_no_rollback(spec: Spec, pin: Pin | None, revisions: Sequence[StoredRevision]) -> str:
    """For the message of a failing workload, where the spec asks for a rollback and there is none."""
    if spec.rollout.on_failure != "Rollback" or (pin and pin.rolled_back):
        return ""
    if pin:
        return "Nothing is rolled back while spec.rollout.paused is true."
    if not were_ready(revisions):
        return "There is nothing to roll back to, since no stored revision has been Ready."
    return "Nothing is rolled back, since no edit or upgrade has changed it since the last Ready revision."


def frozen_spec(spec: Spec, pin: Pin, facts: Facts, state: PersistedState) -> Spec:
    """The spec as far as a pause lets it through: the certificate's source and patches, and client trust."""
    pinned = spec
    # A rollback leaves Istio's objects at the spec, so the revision's spec would change them.
    if pin.revision and not pin.rolled_back:
        with suppress(InvalidSpecError):  # A later release may refuse what an earlier one has applied.
            pinned = parse_spec(pin.revision.data.spec or pin.revision.data.first_seen_spec)
    ingress = state.ingress or IngressSettings.of(pinned)
    # The domain can change without an edit, in shoot-info. A move that has begun stays where it is.
    is_moving = state.domain not in (None, domain_in_use(pinned, facts, state))
    frozen = {
        "domain_name": state.domain if is_moving else pinned.domain_name,
        "additional_domains": list(state.domains[1:] if is_moving else ingress.additional_domains),
        "app_conn_validator": pinned.app_conn_validator.model_copy(
            update={"ingress_only": ingress.ingress_only}
        ),
        "tls": spec.tls.model_copy(update={"min_version": ingress.min_version}),
        "patches": _frozen_patches(pinned, spec),
    }
    return pinned.model_copy(update={**frozen, "client_trust": spec.client_trust, "rollout": spec.rollout})


def _frozen_patches(pinned: Spec, written: Spec) -> list[Patch]:
    """A new issuer may need a patch, and an old patch fails once its Certificate is gone."""
    certificate_kinds = {kind.name for kind in refs.CERTIFICATE_KINDS}
    staying = [each for each in pinned.patches if each.target.kind not in certificate_kinds]
    passing = [each for each in written.patches if each.target.kind in certificate_kinds]
    # Another order alone would count as a change that waits.
    is_same = staying == [each for each in written.patches if each not in passing]
    return written.patches if is_same else [*staying, *passing]


def pinned_objects(pin: Pin, rendered: list[Object], domain: str | None = None) -> list[Object]:
    """The revision's objects in place of the rendered ones that a revision holds."""
    pinned, agent = (
        dict(pin.objects),
        next((obj for obj in rendered if Ref.of(obj) == refs.RUNTIME_AGENT), None),
    )
    if agent and refs.RUNTIME_AGENT in pinned:
        pinned[refs.RUNTIME_AGENT] = _following(pinned[refs.RUNTIME_AGENT], agent)
    if domain and refs.CATALOG in pinned:
        pinned[refs.CATALOG] = _with_domain(pinned[refs.CATALOG], domain)
    return [*(obj for obj in rendered if not is_revisioned(Ref.of(obj))), *pinned.values()]


def _following(pinned: Object, rendered: Object) -> Object:
    current, result = {variable["name"]: variable for variable in _env(rendered)}, copy.deepcopy(pinned)
    for variable in _env(result):
        if variable["name"] in _FOLLOW_THE_GATEWAY:
            variable.update(current.get(variable["name"], {}))
    return result


def _with_domain(catalog: Object, domain: str) -> Object:
    result = copy.deepcopy(catalog)
    args = result["spec"]["template"]["spec"]["containers"][0].get("args", [])
    args[:] = [f"--domain={domain}" if each.startswith("--domain=") else each for each in args]
    return result


def _env(deployment: Object) -> list[Object]:
    containers = dig(deployment, "spec", "template", "spec", "containers", default=[])
    return [variable for each in containers for variable in each.get("env", [])]


def pin_conditions(pin: Pin, *, is_change_waiting: bool) -> list[Condition]:
    resume = "set spec.rollout.paused to false"
    if pin.revision is None:
        message = f"No revision is stored, so the workloads are neither changed nor healed; {resume}."
        return [warning(ConditionType.READY, Reason.PAUSED, message)]
    digest = pin.revision.data.digest
    if pin.rolled_back:
        message = (
            f"The workloads were rolled back to revision {digest}. {pin.rolled_back.cause} Change the "
            f"spec or the release, or set the annotation {names.RECONCILE_ANNOTATION} to try it again."
        )
        return [failed(ConditionType.READY, Reason.ROLLED_BACK, message)]
    message = f"The workloads stay at revision {digest}, and a change waits; see `diff`, then {resume}."
    return [warning(ConditionType.READY, Reason.PAUSED, message)] if is_change_waiting else []
