"""Applies each kind's rules to the files, with what a cluster adds if one was asked."""

from datetime import datetime

from application_connector.api import names
from application_connector.commands.shared.cached_reader import CachedReader
from application_connector.commands.validate.applications import Definition, check_definitions
from application_connector.commands.validate.clients import check_clients
from application_connector.commands.validate.connectors import check_connector
from application_connector.commands.validate.contents import FileContents
from application_connector.commands.validate.policies import check_policy
from application_connector.commands.validate.report import ValidationReport
from application_connector.commands.validate.secrets import ClusterContents
from application_connector.fleet import names as fleet
from application_connector.kube import kinds
from application_connector.kube.client import Client
from application_connector.kube.objects import Object, Ref, by_name, dig
from application_connector.module import refs


async def read_cluster(client: Client, contents: FileContents) -> ClusterContents:
    """Only what the files can refer to, so that no further permission is needed."""
    reader, found = CachedReader(client), contents.well_formed
    secrets = [
        secret
        for kind, namespace in ((refs.APPLICATION, names.NAMESPACE), (fleet.POLICY, fleet.HUB_NAMESPACE))
        if found[kind]
        for secret in await reader.list(kinds.SECRET, namespace)
    ]
    is_needed = found[refs.APPLICATION] or found[refs.APPLICATION_CLIENT]
    applications = await reader.list(refs.APPLICATION) if is_needed else []
    return ClusterContents({Ref.of(each): each for each in secrets}, by_name(applications))


def check_files(
    contents: FileContents, cluster: ClusterContents | None, now: datetime, report: ValidationReport
) -> None:
    found, secrets = contents.well_formed, contents.secrets
    for manifest in found[refs.CONNECTOR]:
        check_connector(manifest, report)
    for manifest in found[fleet.POLICY]:
        check_policy(manifest, secrets, cluster, now, report)

    stored = cluster.applications if cluster else {}
    others = [each for name, each in stored.items() if name not in contents.application_names]
    check_definitions(
        [Definition(each, each.obj) for each in found[refs.APPLICATION]],
        others,
        lambda name, user: secrets.find(refs.module_secret(name), user, cluster),
        now,
        report,
    )

    synced = (
        each["name"]
        for policy in found[fleet.POLICY]
        for each in dig(policy.obj, "spec", "applications", default=[])
    )
    applications: dict[str, Object] = {name: {} for name in (*synced, *contents.application_names)}
    applications |= by_name([*others, *(each.obj for each in found[refs.APPLICATION])])
    check_clients(found[refs.APPLICATION_CLIENT], applications, cluster is not None, now, report)
