"""`fleet join` and `fleet leave`. Each checks before it changes anything, and can be repeated."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from application_connector.api import names as module
from application_connector.errors import ExplainedError
from application_connector.fleet import names
from application_connector.fleet.enrolment import Enrolment, request_token
from application_connector.fleet.setup import access, arguments, workloads
from application_connector.fleet.setup.installing import install, require_hub
from application_connector.kube import kinds
from application_connector.kube.client import Client
from application_connector.kube.credentials import Credentials
from application_connector.kube.errors import ConflictError, NotFoundError
from application_connector.kube.objects import Object, Ref, by_name, dig, selector
from application_connector.module import refs


@dataclass(frozen=True)
class JoinOptions:
    """The arguments of `fleet join`, not yet validated."""

    name: str
    labels: Sequence[str] = ()
    allowed: Sequence[str] = ()
    hub_url: str | None = None
    image: str | None = None


async def join(cluster: Client, hub_credentials: Credentials, options: JoinOptions) -> Enrolment:
    arguments.check_name(options.name)
    arguments.check_image(options.image)
    arguments.check_hub(hub_credentials, options.hub_url)
    labels, allowed = arguments.parse_labels(options.labels), arguments.parse_allowed(options.allowed)
    if await cluster.get(kinds.NAMESPACE.named(module.NAMESPACE)) is None:
        raise ExplainedError(f"The cluster has no namespace {module.NAMESPACE}; install the module first.")
    await _refuse_another_name(cluster, options.name)
    uid = await _uid(cluster)

    async with Client(hub_credentials, names.FIELD_MANAGER) as hub:
        await require_hub(hub)
        await _register(hub, options.name, uid, labels)
        enrolment = Enrolment(
            cluster=options.name,
            server=(options.hub_url or hub_credentials.server).rstrip("/"),
            server_name=None if options.hub_url else hub_credentials.server_name,
            certificate_authority=hub_credentials.certificate_authority(),
            token=await request_token(hub, options.name),
            allowed=allowed,
        )

    image = workloads.choose_image(options.image, await cluster.get(workloads.SYNCER))
    namespace = workloads.namespace(names.SYNC_NAMESPACE)
    syncer = workloads.deployment(workloads.SYNCER, image)
    await install(cluster, [namespace, enrolment.to_secret(), *access.syncer_access(), syncer])
    return enrolment


async def leave(cluster: Client | None, hub: Client, name: str) -> bool:
    """With `cluster` None, cleans up only the hub. Returns whether the hub knew the name."""
    arguments.check_name(name)
    existing = await hub.get(names.CLUSTER.named(name))
    if cluster:
        if existing and dig(existing, "spec", "clusterUID") != await _uid(cluster):
            raise ExplainedError(
                f"On the hub, {name} is another cluster than the current one; switch to that one, or pass "
                "--hub-only if it is gone."
            )
        await _refuse_another_name(cluster, name)

    account = names.syncer_account(name)
    grants = [Ref.of(each) for each in reversed(access.member_access(name))]
    for ref in (account, *grants, names.CLUSTER.named(name), kinds.NAMESPACE.named(account.namespace)):
        await _delete(hub, ref)
    if cluster:
        await _remove_syncer(cluster)
    return existing is not None


async def _register(hub: Client, name: str, uid: str, labels: dict[str, str]) -> None:
    others = by_name(await hub.list(names.CLUSTER))
    existing, account = others.pop(name, None), names.syncer_account(name)
    taken = ExplainedError(
        f"Another cluster has joined as {name}; choose another name, or, if that one is gone, run "
        f"`fleet leave {name} --hub-only`."
    )
    if existing and dig(existing, "spec", "clusterUID") != uid:
        raise taken
    if other := next((key for key, each in others.items() if dig(each, "spec", "clusterUID") == uid), None):
        raise _already_joined(other)

    # Not empty: the server records the time of later writes only if the object has managedFields.
    heartbeat = names.heartbeat(name).new(spec={"holderIdentity": uid})
    # Before the ConnectorCluster, since the controller writes there as soon as it sees one.
    cluster_namespace = workloads.namespace(account.namespace)
    await install(hub, [cluster_namespace, heartbeat, *access.member_access(name)])
    if existing:
        # Without --label, keep the labels: a policy that stops matching may delete what it synced.
        dropped = dict.fromkeys(existing["metadata"].get("labels", {})) if labels else {}
        await hub.patch(Ref.of(existing), {"metadata": {"labels": dropped | labels}})
    else:
        try:
            await hub.create(names.CLUSTER.named(name).new(labels, spec={"clusterUID": uid}))
        except ConflictError:
            raise taken from None
        # If a ConnectorCluster was deleted by hand, the cluster that had the name still holds a token.
        await hub.delete(account)
    await hub.apply(account.new())


async def _remove_syncer(cluster: Client) -> None:
    # Remove its RBAC first, so that a terminating pod cannot put the labels back.
    for ref in (workloads.SYNCER, *map(Ref.of, reversed(access.syncer_access()))):
        await cluster.delete(ref)
    for kind, namespace in ((refs.APPLICATION, ""), (kinds.SECRET, module.NAMESPACE)):
        copies: list[Object] = []
        with suppress(NotFoundError):
            copies = await cluster.list(kind, namespace, labels=selector(names.SYNCED), metadata_only=True)
        for copy in copies:
            with suppress(NotFoundError):
                await cluster.patch(Ref.of(copy), {"metadata": {"labels": {names.SYNCED_LABEL: None}}})
    for ref in (names.ENROLMENT, kinds.NAMESPACE.named(names.SYNC_NAMESPACE)):
        await _delete(cluster, ref)


async def _delete(client: Client, ref: Ref) -> None:
    with suppress(ConflictError):  # A namespace that is being emptied already.
        await client.delete(ref)


async def _refuse_another_name(cluster: Client, name: str) -> None:
    secret, enrolled_as = await cluster.get(names.ENROLMENT), name
    if secret:
        with suppress(ExplainedError):  # Joining again must be able to fix a damaged Secret.
            enrolled_as = Enrolment.from_secret(secret).cluster
    if enrolled_as != name:
        raise _already_joined(enrolled_as)


def _already_joined(name: str) -> ExplainedError:
    return ExplainedError(f"This cluster has joined as {name}; use that name, or run `fleet leave {name}`.")


async def _uid(cluster: Client) -> str:
    return str((await cluster.request("GET", names.IDENTITY.path))["metadata"]["uid"])
