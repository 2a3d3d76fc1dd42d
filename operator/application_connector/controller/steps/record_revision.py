"""Act, last part: stores what was applied as a revision."""

from collections.abc import Sequence

from application_connector import __version__
from application_connector.api.reasons import Reason
from application_connector.controller.revision_store import store_revision
from application_connector.engine.changeset import ChangeSet
from application_connector.engine.resource_manager import ResourceManager
from application_connector.kube.client import Client
from application_connector.kube.objects import Ref
from application_connector.module.desired import DesiredState
from application_connector.module.facts import Unknown
from application_connector.module.observed import Observed
from application_connector.module.revisions.revision import (
    RevisionData,
    StoredRevision,
    is_revisioned,
    revision_ref,
)
from application_connector.module.workloads import after_changes, have_rolled_out


async def record_revision(
    observed: Observed, desired: DesiredState, changes: ChangeSet, client: Client, resources: ResourceManager
) -> ChangeSet:
    if isinstance(observed.revisions, Unknown):
        return ChangeSet()  # The report says so.
    data = _applied(observed, desired, observed.revisions)
    if data is None:
        return ChangeSet()
    left_out = [*desired.retained, *(entry.ref for entry in changes.unfinished)]
    is_ready = not any(map(is_revisioned, left_out)) and have_rolled_out(
        after_changes(observed.workloads, changes)
    )
    is_ready &= observed.pin is not None or all(
        each.reason != Reason.INVALID_SPEC for each in desired.conditions
    )
    return await store_revision(data, observed.revisions, client, resources, is_ready=is_ready)


def _applied(
    observed: Observed, desired: DesiredState, revisions: Sequence[StoredRevision]
) -> RevisionData | None:
    if observed.pin:
        return observed.pin.revision.data if observed.pin.revision else None
    ref = revision_ref(desired.revision, observed.source)
    if stored := next((each for each in revisions if each.ref == ref), None):
        return stored.data
    # An object that stays as it is, for example after a failed patch, is still as the last revision has it.
    earlier = revisions[0].data.objects if revisions and any(map(is_revisioned, desired.retained)) else {}
    objects = [obj for obj in desired.objects if is_revisioned(Ref.of(obj))]
    objects += [obj for each, obj in earlier.items() if each in desired.retained]
    spec = observed.resource.get("spec", {})
    return RevisionData.of(
        objects, digest=desired.revision, source=observed.source, version=__version__, spec=spec
    )
