import json
import re
from urllib.parse import urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from application_connector.catalog.records import SnapshotBuilder
from application_connector.catalog.snapshot import Query
from tests.harness.catalog import offering, service, snapshot_of

GATEWAY = "http://central-application-gateway.kyma-system.svc.cluster.local"


def served(*applications, domain=""):
    blocks = snapshot_of(*applications, domain=domain).blocks.values()
    return [record for block in blocks for record in block.records()]


def apis(*services):
    return [record for record in served(offering("erp", *services)) if record["schema"] == "api"]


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
    ("services", "reason", "words"),
    [
        ([service("注文")], "PathMissing", "an ASCII letter or digit"),
        ([service("My Orders"), service("my_orders")], "PathConflict", "share the path /erp/my-orders,"),
        ([service("Orders", "Read!", "read")], "PathConflict", "share the path /erp/orders,"),
        ([service("a" * 57 + "x", "e"), service("a" * 57 + "y", "e")], "PathConflict", "names that differ"),
    ],
)
def test_a_record_says_why_no_url_reaches_it(services, reason, words):
    for record in apis(*services):
        assert (record["gatewayUrl"], record["reasons"]) == (None, [reason])
        assert words in record["problems"][0]


@pytest.mark.parametrize(
    ("services", "paths"),
    [
        ([service("Bundle", "a"), service("bundle", "b")], ["/erp/bundle/a", "/erp/bundle/b"]),
        ([service("订单", "read")], ["/erp//read"]),
    ],
)
def test_an_api_that_only_the_entry_port_serves_has_that_url_and_a_note(services, paths):
    for record, path in zip(apis(*services), paths, strict=True):
        assert (record["gatewayUrl"], record["problems"]) == (f"{GATEWAY}:8082{path}", [])
        assert f"Call {path} on port 8082" in record["notes"][0]


def test_calls_that_cross_over_are_a_problem_on_both_until_one_goes_and_the_rest_is_not_rebuilt():
    def reasons(snapshot):
        return [
            json.loads(line)["reasons"]
            for line in b"".join(snapshot.answer(Query("api")).chunks()).split(b"\n")[:-1]
        ]

    builder = SnapshotBuilder()
    applications = offering("crm", service("注文")), offering("erp", service("2orders"), service("other"))
    before = builder.build(map(builder.draft, applications))
    during = builder.build(map(builder.draft, [*applications, offering("erp2", service("Orders"))]))
    after = builder.build(map(builder.draft, applications))

    assert reasons(during) == [["PathMissing"], ["CacheKeyConflict"], [], ["CacheKeyConflict"]]
    assert reasons(before) == reasons(after) == [["PathMissing"], [], []]
    assert before.blocks["crm"] is during.blocks["crm"] is after.blocks["crm"]
    assert builder.build(map(builder.draft, applications)) is after


def test_a_problem_is_on_the_records_that_it_concerns():
    services = [
        service("a", {"name": "bad", "targetUrl": "nowhere"}, {"name": "made", "type": "Events"}),
        service("b") | {"id": "a"},
    ]
    records = served(offering("s4-prod", *services, skipVerify=True), offering("s4prod"))

    assert {each["name"]: each["reasons"] for each in records} == {
        "b": ["DuplicateServiceID", "TLSVerificationOff"],
        "bad": ["TargetURLInvalid", "TLSVerificationOff"],
        "made": ["NameConflict"],
        "s4-prod": ["NameConflict", "DuplicateServiceID", "TLSVerificationOff"],
        "s4prod": ["NameConflict"],
    }


def test_each_record_says_what_was_not_checked():
    entries = [
        {"name": "basic", "credentials": {"type": "Basic", "secretName": "gone"}},
        {"name": "headers", "requestParametersSecretName": "gone"},
        {"name": "made", "type": "Events"},
        "open",
    ]
    records = served(offering("erp", service("s", *entries)), offering("crm"))

    assert not any(each["problems"] for each in records)
    assert {each["name"]: each["unchecked"] for each in records} == {
        "basic": ["Secrets", "Target"],
        "headers": ["Secrets", "Target"],
        "open": ["Target"],
        "made": ["Clients"],
        "erp": ["Secrets", "Clients"],
        "crm": ["Clients"],
    }


@pytest.mark.parametrize(
    ("domain", "url"), [("example.com", "https://gateway.example.com/erp/events"), ("", None)]
)
def test_events_have_their_url_once_there_is_a_domain(domain, url):
    records = served(offering("erp", service("s", {"type": "Events"})), domain=domain)

    assert {each["schema"]: each["eventsUrl"] for each in records} == {"application": url, "event": url}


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
        assert bool(record["gatewayUrl"]) != bool({"PathMissing", "PathConflict"} & {*record["reasons"]})
        if record["gatewayUrl"]:
            [entry] = entries_at(record["gatewayUrl"], services)
            assert record["name"] == (entry["name"] or record["service"])


def test_nothing_of_a_target_or_a_secret_gets_in():
    hidden = dict.fromkeys(
        ("targetUrl", "specificationUrl", "requestParametersSecretName", "gatewayUrl"), "mark"
    )
    credentials = {
        "secretName": "mark",
        "authenticationUrl": "MARK",
        "csrfInfo": {"tokenEndpointURL": "MARK"},
    }
    entries = [
        {"name": type_, "credentials": credentials | {"type": type_ if type_ != "odd" else "MARK"}} | hidden
        for type_ in ("OAuth", "odd")
    ]
    application = offering("erp", service("s", *entries, {"type": "Events"} | hidden), compassMetadata={})
    records = served(application)

    assert records[0]["reasons"] == ["TargetURLInvalid", "TokenURLInvalid", "TokenURLInvalid"]
    assert "MARK" not in (json.dumps(records) + repr(SnapshotBuilder().draft(application))).upper()
    assert [(each["schema"], each.get("authType"), each["origin"]) for each in records] == [
        ("api", "OAuth", "Compass"),
        ("api", "Unknown", "Compass"),
        ("application", None, "Compass"),
        ("event", None, "Compass"),
    ]


@settings(derandomize=True, max_examples=100)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["a", "b", "a-b", "ab"]), st.none() | st.lists(st.sampled_from("axy"), max_size=3)
        )
    )
)
def test_the_index_agrees_with_a_plain_filter_after_any_changes(changes):
    builder, applications, snapshot = SnapshotBuilder(), {}, snapshot_of()
    for name, entries in changes:
        applications.pop(name, None)
        if entries is not None:
            applications[name] = offering(name, service("s", *entries))
        snapshot = builder.build(map(builder.draft, applications.values()))

    def read(query):
        return [json.loads(line) for line in b"".join(snapshot.answer(query).chunks()).splitlines()]

    everything = read(Query())
    assert everything == sorted(
        everything, key=lambda each: (each["application"], each["schema"], each["name"])
    )
    assert {each["application"] for each in everything} == applications.keys()
    for query in (
        Query(name="a"),
        Query("api", name="x"),
        Query("application"),
        Query("api", "b"),
        Query(name="z"),
    ):
        wanted = {key: value for key, value in query._asdict().items() if value}
        assert read(query) == [each for each in everything if wanted.items() <= each.items()]
        assert snapshot.answer(query).etag == snapshot_of(*applications.values()).answer(query).etag
