"""Dates each value of a Secret, so that a hub restored from a backup cannot undo a rotation. No I/O.

The date is an annotation of the Secret itself. A backup of any kind thus brings it back along with the value,
while an edit, even one that returns to an earlier value, gets a new date.
"""

from datetime import UTC, datetime

from application_connector.fleet import names
from application_connector.fleet.items import digest
from application_connector.kube import kinds
from application_connector.kube.objects import Object, dig, pick, timestamp


def new_date_annotations(source: Object, now: datetime) -> dict[str, str] | None:
    """The annotations that date a Secret of the hub; None if its current value has a date already."""
    annotations = dig(source, "metadata", "annotations", default={})
    is_dated = annotations == annotations | _dated(source, annotations.get(names.VALUE_SINCE_ANNOTATION, ""))
    return None if is_dated else _dated(source, timestamp(now, micro=True))


def dated_copy(source: Object, namespace: str, name: str, labels: dict[str, str] | None = None) -> Object:
    copy = kinds.SECRET.named(name, namespace).new(labels, type="Opaque", data=source.get("data", {}))
    if date := pick(dig(source, "metadata", "annotations", default={}), names.VALUE_SINCE_ANNOTATION):
        copy["metadata"]["annotations"] = date
    return copy


def is_same_value(one: Object, other: Object | None) -> bool:
    return other is not None and one.get("data", {}) == other.get("data", {}) and _date(one) == _date(other)


def is_older(offered: Object, stored: Object | None) -> bool:
    return _date(offered) < _date(stored)


def _dated(source: Object, since: str) -> dict[str, str]:
    checksum = digest([since, source.get("data", {})])
    return {names.VALUE_SINCE_ANNOTATION: since, names.VALUE_DIGEST_ANNOTATION: checksum}


def _date(secret: Object | None) -> datetime:
    """A value without a date, such as one that release 2.0.0 stored, counts as the oldest."""
    text = dig(secret, "metadata", "annotations", names.VALUE_SINCE_ANNOTATION, default="")
    try:
        return datetime.fromisoformat(text).replace(tzinfo=UTC)
    except ValueError:
        return datetime.min.replace(tzinfo=UTC)
