"""The catalog straight from a cluster, for `catalog list`."""

import json

from application_connector import refs
from application_connector.catalog.snapshot import ApplicationRecords, Snapshot
from application_connector.errors import ExplainedError, printable
from application_connector.kube.client import Client
from application_connector.kube.errors import NotFoundError
from application_connector.kube.objects import Object, Ref

_HEADERS = ("APPLICATION", "SCHEMA", "NAME", "AUTH", "URL")


async def read_snapshot(client: Client) -> Snapshot:
    try:
        pages = client.pages(refs.APPLICATION)
        return Snapshot(
            {Ref.of(obj).name: ApplicationRecords.of(obj) async for page in pages for obj in page["items"]}
        )
    except NotFoundError as error:
        raise ExplainedError(
            f"The cluster at {client.credentials.server} has no CRD {refs.APPLICATION.crd_name}; check the "
            "context, or install the module."
        ) from error


def as_table(lines: str) -> str:
    """In plain columns, since a URL must never be wrapped or cut."""
    rows = [_row(json.loads(line)) for line in lines.splitlines()]
    if not rows:
        return "There are no Applications."
    widths = [max(map(len, column)) for column in zip(_HEADERS, *rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in (_HEADERS, *rows))


def _row(record: Object) -> tuple[str, ...]:
    url = record.get("gatewayUrl") or " ".join(record.get("problems", []))
    name = printable(record["name"])
    return record["application"], record["schema"], name, record.get("authType", ""), url
