"""Which changes of an ApplicationConnector start a pass."""

import pytest

from application_connector.api import names
from application_connector.controller.triggers import is_own_status_write


def entry(manager, second, *fields):
    """Who owns these fields of the status, and when it last wrote."""
    return {
        "manager": manager,
        "operation": "Update",
        "subresource": "status",
        "time": f"2030-01-01T00:00:0{second}Z",
        "fieldsV1": {"f:status": {f"f:{field}": {} for field in fields}},
    }


def ours(second, *fields):
    return entry(names.FIELD_MANAGER, second, *fields)


def theirs(second, *fields):
    return entry("kubectl-edit", second, *fields)


def version(number, entries, spec=None, **metadata):
    of_spec = {"manager": "user", "time": "2030-01-01T00:00:09Z", "fieldsV1": {"f:spec": {}}}
    metadata |= {"resourceVersion": str(number), "managedFields": [of_spec, *entries]}
    return {"metadata": metadata, "spec": spec or {}, "status": {"a": number}}


STATUS_WRITES = {
    "our first": ([], [ours(1, "a")], True),
    "ours, later": ([ours(1, "a")], [ours(2, "a")], True),
    "ours, in the same second": ([ours(1, "a")], [ours(1, "a")], True),
    "ours, adding a field in the same second": ([ours(1, "a")], [ours(1, "a", "b")], True),
    "ours, dropping a field": ([ours(1, "a", "b")], [ours(2, "a")], True),
    "ours, taking a field back": ([ours(1, "a"), theirs(1, "b")], [ours(1, "a", "b")], True),
    "ours again, beside an older owner": (
        [ours(2, "a"), theirs(1, "b")],
        [ours(2, "a"), theirs(1, "b")],
        True,
    ),
    "their first": ([], [theirs(1, "a")], False),
    "theirs, taking a field": ([ours(1, "a", "b")], [ours(1, "b"), theirs(1, "a")], False),
    "theirs, later": ([ours(1, "b"), theirs(1, "a")], [ours(1, "b"), theirs(2, "a")], False),
    "theirs, in the same second": ([ours(1, "b"), theirs(2, "a")], [ours(1, "b"), theirs(2, "a")], False),
    "theirs, dropping a field": ([ours(1, "a", "b")], [ours(1, "a")], False),
    "theirs, dropping the status": ([ours(1, "a")], [], False),
    "nobody's": ([], [], False),
}


@pytest.mark.parametrize(("before", "after", "is_ours"), STATUS_WRITES.values(), ids=STATUS_WRITES)
def test_managed_fields_show_who_wrote_the_status(before, after, is_ours):
    assert is_own_status_write(version(1, before), version(2, after)) is is_ours


@pytest.mark.parametrize(
    "change",
    [
        {"spec": {"suspend": True}},
        {"annotations": {names.RECONCILE_ANNOTATION: "now"}},
        {"labels": {"team": "a"}},
        {"finalizers": [names.FINALIZER]},
        {"deletionTimestamp": "2030-01-01T00:00:02Z"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_our_status_write_hides_no_other_change(change):
    assert not is_own_status_write(version(1, [ours(1, "a")]), version(2, [ours(2, "a")], **change))
