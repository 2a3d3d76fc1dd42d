"""Which ApplicationConnector is served. There is one module, so only one can be."""

from application_connector.api import names
from application_connector.api.reasons import ConditionType, Reason
from application_connector.kube.objects import Object, Ref, dig, is_terminating
from application_connector.module.conditions import Condition, warning


def choose_served(resources: list[Object]) -> tuple[Object | None, list[Object]]:
    """The one in kyma-system that is already served, else the oldest; and the others."""
    present = [each for each in resources if has_our_finalizer(each) or not is_terminating(each)]
    candidates = [each for each in present if Ref.of(each).namespace == names.NAMESPACE]
    served = min(candidates, key=_seniority, default=None)
    return served, [each for each in present if each is not served]


def has_our_finalizer(resource: Object) -> bool:
    return names.FINALIZER in resource["metadata"].get("finalizers", [])


def why_not_served(resource: Object, served: Object | None) -> Condition:
    if served:
        message = f"Only one {names.KIND} is served, and that is {names.NAMESPACE}/{Ref.of(served).name}"
        remedy = "edit that one, and delete this one, which removes nothing"
    else:
        message = f"An {names.KIND} is served only in {names.NAMESPACE}, not in {Ref.of(resource).namespace}"
        remedy = "create it there, and delete this one, which removes nothing"
    return warning(ConditionType.READY, Reason.DUPLICATE, f"{message}; {remedy}.")


def _seniority(resource: Object) -> tuple[bool, str, bool, str]:
    metadata = resource["metadata"]
    is_served = dig(resource, "status", "served") == "True"
    # Timestamps have whole seconds, so among equals the one that we have begun with goes first.
    return (not is_served, metadata["creationTimestamp"], not has_our_finalizer(resource), metadata["name"])
