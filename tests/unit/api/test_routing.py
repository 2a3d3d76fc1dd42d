import pytest

from application_connector.applications.routing import (
    ENTRY_PORT,
    SERVICE_PORT,
    apis_of,
    normalise,
    reachable,
    routes,
)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("SAP Commerce: Orders (v2)", "sap-commerce-orders-v2"),
        ("a__--b", "a-b"),
        ("Größe", "gr-e"),
        ("\N{KELVIN SIGN}m", "m"),
        ("注文", ""),
        ("a" * 60, "a" * 57),
        (" " + "a" * 60, "a" * 56),
        ("a" * 56 + " b", "a" * 56 + "-"),
    ],
)
def test_names_are_normalised_in_the_gateways_order(name, expected):
    assert normalise(name) == expected


def test_a_path_matches_api_entries_by_service_or_also_by_entry():
    read, write, unnamed = {"type": "API", "name": "Read"}, {"type": "API", "name": "Write!"}, {"type": "API"}
    services = [
        {"displayName": "My Orders", "entries": [read, {"type": "Events", "name": "Read"}]},
        {"displayName": "my_orders", "entries": [write]},
        {"displayName": "Stock", "entries": [unnamed]},
        {"displayName": "???", "entries": [read]},
    ]
    apis = apis_of({"metadata": {"name": "erp"}, "spec": {"services": services}})

    def entries(port):
        return {path: [api.entry for api in matches] for path, matches in routes(apis, port).items()}

    assert entries(SERVICE_PORT) == {"/erp/my-orders": [read, write], "/erp/stock": [unnamed]}
    assert entries(ENTRY_PORT) == {
        "/erp/my-orders/read": [read],
        "/erp/my-orders/write": [write],
        "/erp//read": [read],
    }
    assert reachable(apis) == {
        "spec.services[0].entries[0]": (ENTRY_PORT, "/erp/my-orders/read"),
        "spec.services[1].entries[0]": (ENTRY_PORT, "/erp/my-orders/write"),
        "spec.services[2].entries[0]": (SERVICE_PORT, "/erp/stock"),
        "spec.services[3].entries[0]": (ENTRY_PORT, "/erp//read"),
    }
    assert apis_of({"metadata": {"name": "empty"}}) == []
