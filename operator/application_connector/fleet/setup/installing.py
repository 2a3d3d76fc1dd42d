"""`fleet init`, and applying objects in order."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress

from application_connector.errors import ExplainedError
from application_connector.fleet import names
from application_connector.fleet.crds import fleet_crds, size_guard
from application_connector.fleet.setup import access, workloads
from application_connector.fleet.setup.arguments import check_image
from application_connector.kube import kinds
from application_connector.kube.client import Client
from application_connector.kube.errors import NotFoundError
from application_connector.kube.objects import Object, Ref, is_condition_true, is_terminating

_TIMEOUT_SECONDS = 60
_POLL_SECONDS = 0.1


async def init(hub: Client, image: str | None = None) -> str:
    """Returns the image that the controller runs."""
    check_image(image)
    image = workloads.choose_image(image, await hub.get(workloads.CONTROLLER))
    namespace = workloads.namespace(names.HUB_NAMESPACE)
    controller = workloads.deployment(workloads.CONTROLLER, image)
    await install(hub, [*fleet_crds(), namespace, *access.controller_access(), controller])
    with suppress(NotFoundError):  # Before Kubernetes 1.30, only the controller refuses a large policy.
        await install(hub, size_guard())
    return image


async def require_hub(hub: Client) -> None:
    if await hub.get(kinds.CRD.named(names.CLUSTER.crd_name)) is None:
        raise ExplainedError(
            f"{hub.credentials.server} is no hub; run `fleet init` there, or name the hub's kubeconfig."
        )


async def install(client: Client, objects: Iterable[Object]) -> None:
    for obj in objects:
        ref = Ref.of(obj)
        if ref.kind == kinds.NAMESPACE:  # It may be terminating, right after `fleet leave`.
            await wait_until(client, ref, lambda live: not (live and is_terminating(live)), "being deleted")
        await client.apply(obj)
        if ref.kind == kinds.CRD:
            await wait_until(client, ref, lambda live: is_condition_true(live, "Established"), "not served")


async def wait_until(client: Client, ref: Ref, is_done: Callable[[Object | None], bool], state: str) -> None:
    for _ in range(int(_TIMEOUT_SECONDS / _POLL_SECONDS)):
        if is_done(await client.get(ref)):
            return
        await asyncio.sleep(_POLL_SECONDS)
    raise ExplainedError(
        f"{ref} is still {state} after {_TIMEOUT_SECONDS} s; its conditions say why, and the command "
        "can be run again."
    )
