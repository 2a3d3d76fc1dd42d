"""All that a pass has read, which every decision goes by."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache

from application_connector.api.reasons import ConditionType, Reason
from application_connector.api.spec import DeletionPolicy, InvalidSpecError, Spec, parse_spec
from application_connector.kube.objects import Object, dig, is_terminating
from application_connector.module.conditions import Condition, failed, warning
from application_connector.module.facts import Facts, Live, Unknown
from application_connector.module.inventory import Inventory
from application_connector.module.revisions.pinning import Pin
from application_connector.module.revisions.revision import StoredRevision
from application_connector.module.trust.inputs import TrustInput
from application_connector.module.workloads import Workloads

_SUSPENDED = warning(
    ConditionType.READY,
    Reason.SUSPENDED,
    "Nothing is applied or healed while spec.suspend is true; set it to false to go on.",
)


@dataclass(frozen=True)
class Observed:
    resource: Object
    now: datetime
    spec: Spec | None
    """None if it is invalid. During a pause it is the applied one, with the changes that need not wait."""
    inventory: Inventory
    facts: Facts
    blockers: tuple[Condition, ...] = ()
    """Why the resource is not acted on as it is: for example suspension or an invalid spec."""
    live: Live = field(default_factory=dict)
    workloads: Workloads = field(default_factory=dict)
    trust: TrustInput | None = None
    """None if nothing is installed or about to be, since we may then not read istio-system."""
    ingress_service: Object | Unknown | None = None
    trusted_cas: Object | Unknown | None = None
    """The ConfigMap that the spec names."""
    revisions: Sequence[StoredRevision] | Unknown = ()
    source: str = ""
    """Identifies the resource's settings together with this release."""
    pin: Pin | None = None

    @property
    def may_uninstall(self) -> bool:
        is_blocked = any(each.reason == Reason.DELETION_BLOCKED for each in self.blockers)
        return is_terminating(self.resource) and not is_blocked

    @property
    def may_apply(self) -> bool:
        return not self.may_uninstall and all(
            each.reason == Reason.DELETION_BLOCKED for each in self.blockers
        )


def read_spec(resource: Object) -> tuple[Spec | None, tuple[Condition, ...]]:
    """The spec, and the reasons not to apply it."""
    suspended = (_SUSPENDED,) if dig(resource, "spec", "suspend") is True else ()
    try:
        return _parsed(json.dumps(resource.get("spec"))), suspended
    except InvalidSpecError as error:
        return None, (*suspended, failed(ConditionType.READY, Reason.INVALID_SPEC, str(error)))


@lru_cache(maxsize=1)  # Most passes have the spec of the one before.
def _parsed(spec: str) -> Spec:
    return parse_spec(json.loads(spec))


def deletion_policy(resource: Object) -> DeletionPolicy:
    """Read on its own, as the rest of the spec may be invalid. An unknown value counts as Block."""
    written = dig(resource, "spec", "deletionPolicy")
    return next((policy for policy in DeletionPolicy if policy == written), DeletionPolicy.BLOCK)
