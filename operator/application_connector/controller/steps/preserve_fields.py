"""Puts preserved fields back on an object that was recreated, and records their present values."""

from application_connector.engine.fields import contains, extract, paths, tree
from application_connector.engine.inventory import parse_ref
from application_connector.engine.resource_manager import Read
from application_connector.kube.client import Client
from application_connector.kube.objects import Object, Ref, is_terminating
from application_connector.module.adoption.preserved_fields import PreservedByObject, record_fields

# Counts as a person, so that these fields go once they are no longer in the inventory.
_RESTORING_MANAGER = "kubectl-kept-at-takeover"


async def follow_preserved(
    preserved_fields: PreservedByObject, desired: list[Object], read: Read, client: Client
) -> PreservedByObject:
    """The fields as the live objects have them now, after putting back what a recreation has lost."""
    wanted = {Ref.of(obj): obj for obj in desired}
    followed = {}
    for line, entry in preserved_fields.items():
        obj = wanted.get(parse_ref(line))
        live = await read(Ref.of(obj)) if obj else None
        if obj is None or live is None or is_terminating(live):
            followed[line] = entry
            continue
        rest = [path for path in paths(entry.fields) if not contains(obj, path)]
        if rest and live["metadata"]["uid"] != entry.uid:
            values = extract(entry.values, tree(rest))
            identity = Ref.of(obj).new()
            identity["metadata"] |= values.get("metadata", {})
            live = await client.apply(values | identity, field_manager=_RESTORING_MANAGER)
        if rest := [path for path in rest if contains(live, path)]:
            followed[line] = record_fields(live, rest)
    return followed
