"""Which of two values of a Secret is the later."""

from datetime import UTC, datetime

import pytest

from application_connector.fleet import names
from application_connector.fleet.rotation import dated_copy, is_older, new_date_annotations

SINCE = names.VALUE_SINCE_ANNOTATION


def on(day):
    return datetime(2030, 1, day, tzinfo=UTC)


def secret(value, annotations=None):
    return {"metadata": {"annotations": annotations or {}}, "data": {"password": value}}


def dated(value, day):
    return secret(value, new_date_annotations(secret(value), on(day)))


DATE = dated("a", 1)["metadata"]["annotations"]


@pytest.mark.parametrize(
    ("source", "needs_date"),
    [
        (secret("a"), True),
        (secret("a", DATE | {"owner": "erp"}), False),
        (secret("b", DATE), True),
        (secret("a", {key: value for key, value in DATE.items() if key != SINCE}), True),
        (secret("a", DATE | {SINCE: "2999-01-01T00:00:00Z"}), True),
    ],
    ids=["new", "unchanged or restored", "edited", "date removed", "date edited"],
)
def test_a_value_is_dated_once(source, needs_date):
    assert (new_date_annotations(source, on(2)) is not None) == needs_date


@pytest.mark.parametrize(
    ("offered", "held", "is_refused"),
    [
        (dated("a", 1), dated("b", 2), True),
        (dated("a", 3), dated("b", 2), False),
        (dated("a", 1), None, False),
        (dated("a", 1), secret("b"), False),
        (secret("a"), secret("b"), False),
        (secret("a"), dated("b", 2), True),
        (secret("a", {SINCE: "soon"}), dated("b", 2), True),
    ],
    ids=["restored", "edited", "first", "stored by 2.0.0", "neither has a date", "no date", "bad date"],
)
def test_a_value_that_is_older_than_the_stored_one_is_refused(offered, held, is_refused):
    assert is_older(offered, held) == is_refused


def test_a_copy_has_the_date_and_no_other_annotation():
    copy = dated_copy(secret("a", DATE | {"owner": "erp"}), "there", "login")

    assert copy["metadata"]["annotations"] == {SINCE: DATE[SINCE]}
