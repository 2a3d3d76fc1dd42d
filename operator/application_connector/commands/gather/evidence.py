"""Which objects, Secrets and Events belong in a support archive. The reader notes what it cannot read."""

from collections.abc import Awaitable
from dataclasses import dataclass
from typing import TypeVar

from application_connector.api import names
from application_connector.applications.secrets import secret_names
from application_connector.commands.diagnose.compass import AGENT_CERTIFICATES
from application_connector.commands.diagnose.context import CheckContext
from application_connector.commands.diagnose.fleet import SYNCER, has_joined
from application_connector.commands.diagnose.istio import ingress_pods
from application_connector.commands.diagnose.publisher import publisher_objects
from application_connector.commands.diagnose.workloads import MANAGER
from application_connector.controller.reads.revisions import list_revisions
from application_connector.fleet import names as fleet
from application_connector.kube import kinds
from application_connector.kube.errors import KubeError
from application_connector.kube.objects import Kind, Object, Ref, dig, omit
from application_connector.module import refs
from application_connector.module.workloads import WORKLOADS

T = TypeVar("T")

_APPS = f"app in ({','.join([names.FIELD_MANAGER, names.CATALOG, *(ref.name for ref in WORKLOADS)])})"
_CRDS = (
    refs.CONNECTOR,
    *refs.DATA_KINDS,
    *refs.ISTIO_KINDS,
    refs.AUTHORIZATION_POLICY,
    *refs.CERTIFICATE_KINDS,
)
_INSTALLED_KINDS = (
    *(kinds.SERVICE, kinds.SERVICE_ACCOUNT, kinds.CONFIG_MAP, kinds.NETWORK_POLICY),
    *(kinds.AUTOSCALER, kinds.DISRUPTION_BUDGET, kinds.PRIORITY_CLASS),
    *(kinds.ROLE, kinds.ROLE_BINDING, kinds.CLUSTER_ROLE, kinds.CLUSTER_ROLE_BINDING),
    *refs.CERTIFICATE_KINDS,
    refs.AUTHORIZATION_POLICY,
)


@dataclass(frozen=True)
class Secrets:
    named: list[Object]
    """Those that the module uses."""
    others: list[Object]
    """Not for the archive, but a log may still quote one that was used before."""
    are_complete: bool


async def find_objects(context: CheckContext) -> list[Object]:
    reader = context.reader
    wanted = {MANAGER, *WORKLOADS, refs.CATALOG, refs.LEASE, refs.INVENTORY, refs.SHOOT_INFO}
    wanted |= {kinds.NAMESPACE.named(names.NAMESPACE), refs.ISTIO_NAMESPACE, *map(refs.crd_of, _CRDS)}
    wanted |= set(refs.istio_objects(version)) if (version := context.facts.istio_version) else set()
    # Only known kinds are known to be redacted well.
    wanted |= {ref for ref in context.observed.inventory.objects if ref.kind in _INSTALLED_KINDS}

    found = [await _or(reader.get(ref), None) for ref in sorted(wanted)]
    for kind in (refs.CONNECTOR, *refs.DATA_KINDS):
        found += await _or(reader.list(kind), [])
    for kind in (kinds.POD, kinds.REPLICA_SET):
        found += await _or(reader.list(kind, names.NAMESPACE, labels=_APPS), [])
    found += await _or(ingress_pods(context), []) + await _or(publisher_objects(context), [])
    found += await _or(syncer_objects(context), [])
    # Their content is packed, so it could not be redacted.
    found += [omit(each, "data") for each in await _or(list_revisions(reader), [])]
    return [_without_schema(obj) for obj in found if obj]


async def find_secrets(context: CheckContext, objects: list[Object]) -> Secrets:
    credentials = {names.SERVED_SECRET, names.KYMA_SECRET, await _or(context.served_secret(), None)}
    credentials.add(dig(context.resource, "spec", "tls", "secretName"))
    wanted = {refs.AGENT_CONFIGURATION, AGENT_CERTIFICATES, *refs.OWN_SECRETS, refs.TRUST_BUNDLE}
    wanted |= set(
        map(refs.istio_secret, dig(context.resource, "spec", "clientTrust", "secretNames", default=[]))
    )
    for name in filter(None, credentials):
        wanted |= {refs.istio_secret(name), refs.istio_secret(names.client_ca_secret(name))}
    for obj in objects:
        if Kind.of(obj) == refs.APPLICATION:
            wanted |= {refs.module_secret(name) for name in secret_names(obj.get("spec"))}

    named: list[Object] = []
    are_complete = True
    for ref in sorted(wanted):
        try:
            named += filter(None, [await context.reader.get(ref)])
        except KubeError:
            are_complete = False
    try:
        named += await syncer_secrets(context)
    except KubeError:
        are_complete = False
    everything: dict[str, Object] = await _or(context.reader.secrets(), {})
    return Secrets(named, [each for each in everything.values() if Ref.of(each) not in wanted], are_complete)


async def find_events(context: CheckContext, objects: list[Object]) -> list[Object]:
    """Those about the objects, and about earlier pods of the module; oldest first."""
    subjects = {(obj["kind"], Ref.of(obj).name) for obj in objects}
    prefixes = tuple(f"{ref.name}-" for ref in (MANAGER, SYNCER, refs.CATALOG, *WORKLOADS))
    syncers = [SYNCER.namespace] if await _or(has_joined(context), False) else []

    def is_ours(subject: Object) -> bool:
        name: str = subject.get("name", "")
        return (subject.get("kind"), name) in subjects or name.startswith(prefixes)

    events = [
        event
        for namespace in (names.NAMESPACE, names.ISTIO_NAMESPACE, *syncers)
        for event in await _or(context.reader.list(kinds.EVENT, namespace), [])
        if is_ours(event["involvedObject"])
    ]
    return sorted(events, key=lambda each: each.get("lastTimestamp") or each["metadata"]["creationTimestamp"])


def _without_schema(obj: Object) -> Object:
    if Kind.of(obj) != kinds.CRD:
        return obj
    versions = [{key: each[key] for key in ("name", "served", "storage")} for each in obj["spec"]["versions"]]
    return obj | {"spec": obj["spec"] | {"versions": versions}}


async def _or(read: Awaitable[T], otherwise: T) -> T:
    try:
        return await read
    except KubeError:
        return otherwise


async def syncer_objects(context: CheckContext) -> list[Object]:
    """Without the stored policies, since the archive already has the live Applications and settings."""
    if not await has_joined(context):
        return []
    found = [await context.reader.get(ref) for ref in (SYNCER, fleet.SYNC_LEASE, fleet.LINK_STATE)]
    return [*filter(None, found), *await context.reader.list(kinds.POD, fleet.SYNC_NAMESPACE)]


async def syncer_secrets(context: CheckContext) -> list[Object]:
    return await context.reader.list(kinds.SECRET, fleet.SYNC_NAMESPACE) if await has_joined(context) else []
