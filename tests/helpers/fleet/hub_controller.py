from tests.harness.api import RefusedError
from tests.harness.fleet import policy_ref

ERP, CRM = ({"name": name, "spec": {"description": name}} for name in ("erp", "crm"))


def of_size(kib):
    return [{"name": "large", "spec": {"description": "x" * kib * 1024}}]


def refusal(fleet, applications):
    """Or None. Nothing is stored."""
    try:
        fleet.hub.apply(policy_ref("tried").new(spec={"applications": applications}), dry_run=True)
    except RefusedError as error:
        return error.message
    return None
