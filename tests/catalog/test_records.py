import json
import re
from urllib.parse import urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from application_connector.catalog.records import records_of
from application_connector.catalog.snapshot import ApplicationRecords, Query, Snapshot
from tests.harness.catalog import offering, service

GATEWAY = "http://central-application-gateway.kyma-system.svc.cluster.local"


def apis(*services):
    return [record for record in records_of(offering("erp", *services)) if record["schema"] == "api"]


@pytest.mark.parametrize(
    ("services", "urls"),
    [
        ([service("Sales Orders")], [":8080/erp/sales-orders"]),
        ([service("Café Größe")], [":8080/erp/caf-gr-e"]),
        ([service("注文 API")], [":8080/erp/api"]),
        ([service("(Orders)!")], [":8080/erp/orders"]),
        ([service("a" * 60)], [":8080/erp/" + "a" * 57]),
        ([service("!" + "a" * 60)], [":8080/erp/" + "a" * 56]),
        ([service("a" * 56 + " b")], [":8080/erp/" + "a" * 56 + "-"]),
        ([service("Orders", "Read V1", "write")], [":8082/erp/orders/read-v1", ":8082/erp/orders/write"]),
        ([service("Orders", "read", {"type": "Events", "name": "read"})], [":8080/erp/orders"]),
        (
            [service("My Orders", "a"), service("my_orders", "b")],
            [":8082/erp/my-orders/a", ":8082/erp/my-orders/b"],
        ),
    ],
)
def test_the_url_follows_the_gateways_routing(services, urls):
    assert [(each["gatewayUrl"], each["problems"]) for each in apis(*services)] == [
        (GATEWAY + url, []) for url in urls
    ]


@pytest.mark.parametrize(
    ("services", "words"),
    [
        ([service("注文")], "no ASCII letter or digit"),
        (
            [service("My Orders"), service("my_orders")],
            "share the path /erp/my-orders, and this entry has no name",
        ),
        ([service("Orders", "Read!", "read")], "and /erp/orders/read too"),
        ([service("a" * 57 + "x", "e"), service("a" * 57 + "y", "e")], "names that differ once normalised"),
    ],
)
def test_a_record_says_why_no_url_reaches_it(services, words):
    for record in apis(*services):
        assert record["gatewayUrl"] is None
        assert words in record["problems"][0]


def entries_at(url, services):
    """The gateway's rule, written a second time."""

    def normal(name):
        name = re.sub("-$", "", re.sub("[^a-zA-Z0-9]+", "-", name).lower())
        return re.sub("^-", "", name[:57])

    parts = urlsplit(url)
    _, _, title, *entry_name = parts.path.split("/")
    return [
        entry
        for each in services
        for entry in each["entries"]
        if normal(each["displayName"]) == title
        and (parts.port == 8080 or [normal(entry["name"])] == entry_name)
    ]


NAMES = st.lists(st.sampled_from(["a", "B", " ", "-", "é", "注", "x" * 55]), max_size=4).map("".join)
SERVICES = st.lists(st.builds(lambda t, e: service(t, *e), NAMES, st.lists(NAMES, max_size=3)), max_size=4)


@settings(derandomize=True, max_examples=200)
@given(SERVICES)
def test_each_url_reaches_exactly_its_own_entry(services):
    for record in apis(*services):
        assert bool(record["gatewayUrl"]) != bool(record["problems"])
        if record["gatewayUrl"]:
            [entry] = entries_at(record["gatewayUrl"], services)
            assert record["name"] == (entry["name"] or record["service"])


def test_nothing_of_a_target_or_a_secret_gets_in():
    hidden = dict.fromkeys(
        ("targetUrl", "specificationUrl", "requestParametersSecretName", "gatewayUrl"), "MARK"
    )
    credentials = {
        "secretName": "MARK",
        "authenticationUrl": "MARK",
        "csrfInfo": {"tokenEndpointURL": "MARK"},
    }
    entries = [
        {"name": type_, "credentials": credentials | {"type": type_ if type_ != "odd" else "MARK"}} | hidden
        for type_ in ("OAuth", "odd")
    ]
    records = records_of(
        offering("erp", service("s", *entries, {"type": "Events"} | hidden), compassMetadata={})
    )

    assert "MARK" not in json.dumps(records)
    assert [(each["schema"], each.get("authType"), each["origin"]) for each in records] == [
        ("api", "OAuth", "Compass"),
        ("api", "Unknown", "Compass"),
        ("application", None, "Compass"),
        ("event", None, "Compass"),
    ]


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.tuples(st.sampled_from("abc"), st.none() | st.lists(st.sampled_from("axy"), max_size=3))))
def test_the_index_agrees_with_a_plain_filter_after_any_changes(changes):
    blocks, snapshot = {}, Snapshot({})
    for name, entries in changes:
        blocks = {key: block for key, block in blocks.items() if key != name}
        if entries is not None:
            blocks[name] = ApplicationRecords.of(offering(name, service("s", *entries)))
        snapshot = Snapshot(blocks, snapshot)

    def read(query):
        return [json.loads(line) for line in b"".join(snapshot.answer(query).chunks()).splitlines()]

    everything = read(Query())
    assert everything == sorted(
        everything, key=lambda each: (each["application"], each["schema"], each["name"])
    )
    assert {each["application"] for each in everything} == blocks.keys()
    for query in (
        Query(name="a"),
        Query("api", name="x"),
        Query("application"),
        Query("api", "b"),
        Query(name="z"),
    ):
        wanted = {key: value for key, value in query._asdict().items() if value}
        assert read(query) == [each for each in everything if wanted.items() <= each.items()]
        assert snapshot.answer(query).etag == Snapshot(blocks).answer(query).etag
