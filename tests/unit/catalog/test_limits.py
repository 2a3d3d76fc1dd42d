import json
import tracemalloc

import pytest

from application_connector.catalog.snapshot import Query
from application_connector.commands.catalog.command import table_lines
from tests.harness.catalog import offering, service, snapshot_of
from tests.harness.program import program


def numbered(count):
    return (f"e{n}" for n in range(count))


def test_long_texts_in_many_entries_take_memory_and_output_in_proportion():
    application = offering("erp", service("n" * 50_000, *numbered(4000), description="d" * 96_000))
    size = len(json.dumps(application))

    tracemalloc.start()
    try:
        snapshot = snapshot_of(application)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()

    assert peak < 50 * size
    assert snapshot.answer(Query()).size < 10 * size
    assert sum(map(len, table_lines(snapshot))) < 5 * size


@pytest.mark.parametrize(
    ("text", "entries", "expected"),
    [
        ("d" * 96_000, 1, None),
        ("d" * 1024, 65, None),
        ("d" * 1024, 66, "d" * 200 + "…"),
        ("注" * 1024, 66, "注" * 66 + "…"),
        ("d" * 200, 400, None),
    ],
    ids=["once", "at the limit", "past it", "between characters", "short"],
)
def test_a_services_texts_are_cut_only_where_their_copies_take_too_much(text, entries, expected):
    application = offering("erp", service(text, *[""] * entries, description=text), description=text)
    *apis, whole = snapshot_of(application).blocks["erp"].records()

    assert {each[key] for each in apis for key in ("name", "service", "description")} == {expected or text}
    assert whole["description"] == text


def test_an_application_with_too_many_entries_is_listed_without_them_and_says_so():
    snapshot = snapshot_of(offering("erp", service("a", *numbered(10_000)), service("b")))

    [record] = snapshot.blocks["erp"].records()
    assert "Entries" in record["unchecked"]
    assert "too many entries" in [*table_lines(snapshot)][1]


def test_one_long_name_widens_no_row():
    lines = [*table_lines(snapshot_of(offering("erp", service("n" * 50_000), service("b"))))]

    assert max(map(len, lines)) < 250


def test_a_url_in_place_of_the_domain_is_refused():
    result = program("catalog", "list", "--domain=https://example.com")

    assert "--domain 'https://example.com' is not" in result.stderr
