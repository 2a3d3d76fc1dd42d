"""Part of the module's step: stores what is applied as a revision."""

from collections.abc import Sequence
from datetime import datetime

from application_connector import __version__
from application_connector.api import names
from application_connector.api.reasons import Reason
from application_connector.controller.reads.facts import or_unknown
from application_connector.controller.reads.revisions import installed_revision, list_revisions
from application_connector.controller.steps.step import Outcome, StepContext
from application_connector.engine.changeset import Action, ChangeSet, ChangeSetEntry
from application_connector.kube.errors import KubeError
from application_connector.kube.objects import Object, Ref, timestamp
from application_connector.module.desired import DesiredState
from application_connector.module.facts import Unknown
from application_connector.module.observed import Observed
from application_connector.module.revisions.revision import (
    RevisionData,
    StoredRevision,
    is_revisioned,
    revision_ref,
    stored_revisions,
    surplus,
)
from application_connector.module.workloads import after_changes, have_rolled_out


async def record_installed_revision(context: StepContext, observed: Observed, outcome: Outcome) -> None:
    """Stores what is installed, if no revision has it, so that the next change can be rolled back."""
    revisions, inventory = observed.revisions, observed.inventory
    if isinstance(revisions, Unknown) or (revisions and inventory.state.stores_revisions):
        return
    found = await or_unknown(installed_revision(observed.resource, inventory, context.reader.get_own))
    if isinstance(found, tuple) and not (revisions and revisions[0].data.objects == found[0].objects):
        outcome.changes += await _store(context, found[0], revisions, observed.now, is_ready=found[1])
        # The next pass applies, and can then pause at this revision.
        stored = stored_revisions(await list_revisions(context.reader.cluster))
        outcome.defers_status = stored != [*revisions]


async def record_revision(
    context: StepContext, observed: Observed, desired: DesiredState, changes: ChangeSet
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
    return await _store(context, data, observed.revisions, observed.now, is_ready=is_ready)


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


async def _store(
    context: StepContext,
    data: RevisionData,
    revisions: Sequence[StoredRevision],
    now: datetime,
    *,
    is_ready: bool,
) -> ChangeSet:
    """Makes it the applied one, and keeps the last ten that were Ready. Writes only what differs."""
    ref = revision_ref(data.digest, data.source)
    stored = next((each for each in revisions if each.ref == ref), None)
    is_applied = stored is not None and stored is revisions[0]
    fields: Object = {}
    number = revisions[0].number + (not is_applied) if revisions else 1
    if not is_applied:
        fields["revision"] = number
    if is_ready and not (stored and stored.ready_number == number):
        marks = {names.READY_REVISION_ANNOTATION: str(number), names.READY_AT_ANNOTATION: timestamp(now)}
        fields["metadata"] = {"annotations": marks}

    changes = ChangeSet()
    if fields:
        new = ref.new(names.OWNER_LABELS, data=data.to_wire(), revision=number)
        new["metadata"] |= fields.get("metadata", {})
        try:
            # Applied and not created, since only then does `data` have the form in which a patch keeps it.
            result = await (context.client.patch(ref, fields) if stored else context.client.apply(new))
        except KubeError as error:
            return ChangeSet((ChangeSetEntry(ref, Action.FAILED, str(error)),))
        changes = ChangeSet(
            (ChangeSetEntry(ref, Action.UPDATED if stored else Action.CREATED, result=result),)
        )
        revisions = [*stored_revisions([result]), *(each for each in revisions if each is not stored)]
    return changes + await context.resources.delete_all(surplus(revisions))
