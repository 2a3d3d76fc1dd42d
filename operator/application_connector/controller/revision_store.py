"""Keeps the applied revision, and the last ten that were Ready, as ControllerRevisions."""

from collections.abc import Sequence

from application_connector.api import names
from application_connector.engine.changeset import Action, ChangeSet, ChangeSetEntry
from application_connector.engine.resource_manager import ResourceManager
from application_connector.kube.client import Client
from application_connector.kube.errors import KubeError
from application_connector.kube.objects import Object, timestamp
from application_connector.module.revisions.revision import (
    RevisionData,
    StoredRevision,
    revision_ref,
    stored_revisions,
    surplus,
)


async def store_revision(
    data: RevisionData,
    revisions: Sequence[StoredRevision],
    client: Client,
    resources: ResourceManager,
    *,
    is_ready: bool,
) -> ChangeSet:
    """Makes it the applied one. Writes only what differs."""
    ref = revision_ref(data.digest, data.source)
    stored = next((each for each in revisions if each.ref == ref), None)
    is_applied = stored is not None and stored is revisions[0]
    fields: Object = {}
    number = revisions[0].number + (not is_applied) if revisions else 1
    if not is_applied:
        fields["revision"] = number
    if is_ready and not (stored and stored.ready_number == number):
        marks = {names.READY_REVISION_ANNOTATION: str(number), names.READY_AT_ANNOTATION: timestamp()}
        fields["metadata"] = {"annotations": marks}

    changes = ChangeSet()
    if fields:
        new = ref.new(names.OWNER_LABELS, data=data.to_wire(), revision=number)
        new["metadata"] |= fields.get("metadata", {})
        try:
            # Applied and not created, since only then does `data` have the form in which a patch keeps it.
            result = await (client.patch(ref, fields) if stored else client.apply(new))
        except KubeError as error:
            return ChangeSet((ChangeSetEntry(ref, Action.FAILED, str(error)),))
        changes = ChangeSet(
            (ChangeSetEntry(ref, Action.UPDATED if stored else Action.CREATED, result=result),)
        )
        revisions = [*stored_revisions([result]), *(each for each in revisions if each is not stored)]
    return changes + await resources.delete_all(surplus(revisions))
