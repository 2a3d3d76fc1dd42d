"""The manager's way into istio-system, which may not have existed when its manifest was applied."""

import asyncio
from contextlib import suppress

from application_connector import refs
from application_connector.api import names
from application_connector.engine.changeset import ChangeSet
from application_connector.engine.resource_manager import ResourceManager
from application_connector.kube import kinds
from application_connector.kube.client import Client, Reader
from application_connector.kube.errors import ApiError

_BINDING = refs.ISTIO_ACCESS.new(
    names.OWNER_LABELS,
    roleRef={
        "apiGroup": kinds.CLUSTER_ROLE.group,
        "kind": kinds.CLUSTER_ROLE.name,
        "name": names.ISTIO_ACCESS,
    },
    subjects=[{"kind": kinds.SERVICE_ACCOUNT.name, "name": names.MANAGER, "namespace": names.NAMESPACE}],
)
_PROPAGATION_SECONDS = 3


async def enter_istio_system(resources: ResourceManager, reader: Reader, client: Client) -> ChangeSet:
    # Without the manifest's ClusterRole we run from somebody's own kubeconfig, and have what they have.
    if await reader.get(refs.ISTIO_ACCESS_ROLE) is None:
        return ChangeSet()
    entries = await resources.apply_all([_BINDING])
    if any(entry.result for entry in entries):
        with suppress(TimeoutError):
            await asyncio.wait_for(_until_let_in(client), _PROPAGATION_SECONDS)
    return entries


async def _until_let_in(client: Client) -> None:
    """The server's authoriser learns of a binding a moment after it is stored."""
    while True:
        try:
            await client.get(refs.istio_secret(names.SERVED_SECRET))
            return
        except ApiError as error:
            if error.status != 403:
                raise
        await asyncio.sleep(0.01)
