"""Owner references name UIDs, and Kubernetes deletes an object whose owners' UIDs do not exist."""

from dataclasses import replace

from application_connector.kube.client import Client
from application_connector.kube.errors import ApiError
from application_connector.kube.objects import Kind, Object, Ref, dig, is_terminating


class Owners:
    """Knows the UIDs of this cluster, for the references that a backup holds by name."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._uids: dict[Ref, str | None] = {}

    def learn(self, ref: Ref, live: Object | None) -> None:
        self._uids[ref] = live["metadata"]["uid"] if live and not is_terminating(live) else None

    async def look_up(self, saved: Object) -> None:
        """Finds the owners that `learn` has not been told of."""
        for candidates in (_candidates(owner, saved) for owner in references(saved)):
            if any(ref in self._uids for ref in candidates):
                continue
            for ref in candidates:
                try:
                    self.learn(ref, await self._client.get(ref))
                except ApiError as error:
                    if error.status != 403:
                        raise
                    self.learn(ref, None)

    def resolved(self, saved: Object, live: Object | None) -> list[Object]:
        """The live references, and the saved ones whose owners exist."""
        resolved = {_identity(owner): owner for owner in references(live)}
        for owner in references(saved):
            uid = next(filter(None, map(self._uids.get, _candidates(owner, saved))), None)
            has_controller = any(each.get("controller") for each in resolved.values())
            if uid and _identity(owner) in resolved:
                resolved[_identity(owner)] = resolved[_identity(owner)] | {"uid": uid}
            elif uid and not (owner.get("controller") and has_controller):
                resolved[_identity(owner)] = owner | {"uid": uid}
        return list(resolved.values())

    def lacks_one(self, saved: Object, live: Object) -> bool:
        present = set(map(_identity, self.resolved(saved, live)))
        return any(_identity(owner) not in present for owner in references(saved))


def references(obj: Object | None) -> list[Object]:
    return list(dig(obj, "metadata", "ownerReferences", default=[]))


def _identity(owner: Object) -> Ref:
    return Kind.of(owner).named(owner["name"])


def _candidates(owner: Object, owned: Object) -> set[Ref]:
    """A reference does not say whether its kind has namespaces."""
    return {_identity(owner), replace(_identity(owner), namespace=Ref.of(owned).namespace)}
