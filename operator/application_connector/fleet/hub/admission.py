"""Refuses a policy that is too large when it is written. A CRD's own rules cannot see all of its content."""

from application_connector.fleet import names
from application_connector.fleet.models import MAX_CONTENT_BYTES
from application_connector.kube.objects import Kind, Object

_GROUP = "admissionregistration.k8s.io"
SIZE_GUARD = Kind(_GROUP, "ValidatingAdmissionPolicy").named("connector-fleet-policy-size")
SIZE_GUARD_BINDING = Kind(_GROUP, "ValidatingAdmissionPolicyBinding").named(SIZE_GUARD.name)


def size_guard() -> list[Object]:
    """Without it, a policy over etcd's limit gets an error that names neither a limit nor a remedy."""
    writes = {
        "apiGroups": [names.GROUP],
        "apiVersions": ["*"],
        "resources": [names.POLICY.plural],
        "operations": ["CREATE", "UPDATE"],
    }
    is_unchanged = "oldObject != null && object.spec == oldObject.spec"
    validation = {
        "expression": f"({is_unchanged}) || bytes('%s'.format([object.spec])).size() <= {MAX_CONTENT_BYTES}",
        "message": f"The policy is too large, since the limit is {MAX_CONTENT_BYTES // 1024} KiB; "
        "split it into several.",
    }
    # Should the measuring itself fail, the controller still refuses the policy in its status.
    spec = {"failurePolicy": "Ignore", "matchConstraints": {"resourceRules": [writes]}}
    return [
        SIZE_GUARD.new(spec=spec | {"validations": [validation]}),
        SIZE_GUARD_BINDING.new(spec={"policyName": SIZE_GUARD.name, "validationActions": ["Deny"]}),
    ]
