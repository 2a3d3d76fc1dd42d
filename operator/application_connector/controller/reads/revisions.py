"""Reads the stored revisions."""

from application_connector.api import names
from application_connector.api.reasons import Reason
from application_connector.engine.health import is_rolled_out
from application_connector.engine.ownership import REPLICAS, added_by_hand, applied_view
from application_connector.engine.resource_manager import Read
from application_connector.kube import kinds
from application_connector.kube.client import Reader
from application_connector.kube.objects import Object, Ref, selector
from application_connector.module.adoption.preserved_fields import preserved_paths
from application_connector.module.inventory import Inventory
from application_connector.module.revisions.revision import RevisionData, is_revisioned, source_of
from application_connector.module.status import stored_status


async def list_revisions(reader: Reader) -> list[Object]:
    return await reader.list(kinds.CONTROLLER_REVISION, names.NAMESPACE, labels=selector(names.OWNER_LABELS))


async def installed_revision(
    resource: Object, inventory: Inventory, read: Read
) -> tuple[RevisionData, bool] | None:
    """The revision, and whether it has rolled out. None unless every object is as it was applied."""
    history, preserved = stored_status(resource).history, preserved_paths(inventory.state.preserved_fields)
    if not history or not inventory.objects:
        return None
    objects, is_ready = [], True
    for ref in sorted(filter(is_revisioned, inventory.objects)):
        live = await read(ref)
        if not (live and (view := applied_view(live, names.FIELD_MANAGER))):
            return None
        identity = Ref.of(live).new()
        obj = identity | view | {"metadata": identity["metadata"] | view.get("metadata", {})}
        # A field that somebody has changed is no longer in our view.
        if added_by_hand(live, obj, {*preserved.get(ref, ()), REPLICAS}):
            return None
        objects.append(obj)
        is_ready &= ref.kind != kinds.DEPLOYMENT or is_rolled_out(live)

    last = history[0]
    is_pinned = last.reason in (Reason.PAUSED, Reason.ROLLED_BACK)
    is_unedited = last.generation == resource["metadata"]["generation"] and not is_pinned
    data = RevisionData.of(
        objects,
        digest=last.revision,
        source=source_of(None, last.version),
        version=last.version,
        **{"spec" if is_unedited else "first_seen_spec": resource.get("spec", {})},
    )
    return data, is_ready
