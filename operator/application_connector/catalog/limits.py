"""Keeps a small Application from producing huge records."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from application_connector.catalog.findings import service_field
from application_connector.kube.objects import Object

_MAX_REPEATED_BYTES = 64 * 1024
_CUT_BYTES = 200


def shortened(records: list[Object]) -> Iterator[Object]:
    """Cuts a service's texts where repeating them for each of its entries would take too much."""
    entries = Counter(map(service_field, records))

    @cache
    def fit(text: str, copies: int) -> str:
        encoded = text.encode()
        if len(encoded) <= _CUT_BYTES or len(encoded) * (copies - 1) <= _MAX_REPEATED_BYTES:
            return text
        return encoded[:_CUT_BYTES].decode(errors="ignore") + "…"

    for record in records:
        if service := service_field(record):
            keys = ["service", "description", *(["name"] if record["name"] == record["service"] else [])]
            yield record | {key: fit(record[key], entries[service]) for key in keys}
        else:
            yield record
