"""The generated CRD on a real API server."""

import random

import pytest

from application_connector.api import names
from application_connector.api.openapi import fields, full_schema
from application_connector.api.spec import InvalidSpecError, Spec, parse_spec
from application_connector.kube import kinds
from application_connector.sandbox.stand_ins import CONNECTOR
from tests.harness.api import RefusedError
from tests.harness.waiting import eventually

CRD = kinds.CRD.named(CONNECTOR.kind.crd_name)
GO_DEFAULTS = {
    "networkPoliciesEnabled": False,
    "appGateway": {"proxyTimeout": "10s", "requestTimeout": "10s", "logLevel": "info"},
    "appConnValidator": {"logLevel": "info", "logFormat": "json"},
}

# Values at the edges of the rules, and pieces that push them over.
EDGES = [
    *["", " ", "0", "+0", "0s", "30", "-5s", "1ns", "0.9ns", "1.5µs", "1h2m", "87600h", "87600h1ns"],
    *[
        "9999999h",
        "1s" * 9,
        "1s" * 10,
        "0." + "1" * 62 + "s",
        ".3",
        "0.0",
        "1.0",
        "10.0.0.1",
        "a.1",
        " *.Example.COM.\n",
    ],
    *["a" * 63, "a" * 64, "a" * 246, "a" * 247, " *." + "a." * 123, "a." * 122 + "bb", "a-cacert"],
    *[names.ISSUED_SECRET, names.SERVED_SECRET, names.OWN_CA, names.KYMA_SECRET],
]
PIECES = [*"019.-+*:/_ \t\n\v\fsmhaZµμ٣\N{KELVIN SIGN}\N{NO-BREAK SPACE}", "ms", "*.", "-cacert", ""]
OTHER_TYPES = [None, True, 0, 30, 0.3, "true", [], {}]


def admit(cluster, spec):
    return cluster.apply(CONNECTOR.new(spec=spec), dry_run=True)["spec"]


def spec_with(path, value):
    *blocks, name = path.split(".")[1:]
    spec = ({"name": "issuer", "group": "cert.gardener.cloud"} if "issuerRef" in blocks else {}) | {
        name: value
    }
    for block in reversed(blocks):
        spec = {block: spec}
    return spec


def any_value(field, chance, slips=0.2):
    """Mostly right for the field, or wrong by a little."""
    if chance.random() < slips / 5:
        return chance.choice(OTHER_TYPES)
    if "properties" in field:
        required = field.get("required", [])
        chosen = [
            name for name in field["properties"] if chance.random() < (0.9 if name in required else 0.4)
        ]
        return {name: any_value(field["properties"][name], chance, slips) for name in chosen}
    good = chance.choice(field.get("enum") or [field.get("example", field.get("default"))])
    if not isinstance(good, str) or chance.random() >= slips:
        return good
    text = chance.choice([good, chance.choice(EDGES)])
    cut = chance.choice([0, len(text), chance.randint(0, len(text))])
    return text[:cut] + chance.choice(PIECES) + text[cut + chance.randint(0, 1) :]


def accepted_by_both(cluster, specs):
    """Counts them. Fails where only one side accepts a spec, or where storing it changes its meaning."""
    # An update, because an apply refuses nulls and a creation is delayed under a new CRD.
    resource = cluster.apply(CONNECTOR.new())

    def as_stored(spec):
        try:
            stored = cluster.replace(resource | {"spec": spec}, dry_run=True)
        except RefusedError as refusal:
            if refusal.status != 422:
                raise
            return None
        return parse_spec(stored.get("spec"))

    def as_written(spec):
        try:
            return parse_spec(spec)
        except InvalidSpecError:
            return None

    for spec in specs:
        assert as_stored(spec) == as_written(spec), spec
    return sum(as_written(spec) is not None for spec in specs)


def test_admission_and_the_operator_agree_at_the_edge_of_every_rule(cluster):
    free_texts = [path for path, field in fields(full_schema(Spec), "spec") if "maxLength" in field]
    specs = [spec_with(path, text) for path in free_texts for text in EDGES]
    assert 0.2 < accepted_by_both(cluster, specs) / len(specs) < 0.8


def test_admission_and_the_operator_agree_on_random_specs(cluster):
    chance, schema = random.Random(1), full_schema(Spec)
    specs = [any_value(schema, chance) for _ in range(100)]
    # One field at a time too, or a second mistake would hide a disagreement.
    for path, field in fields(schema, "spec"):
        specs += [spec_with(path, any_value(field, chance, slips=0.8)) for _ in range(10)]
    specs += [{"tls": any_value(schema["properties"]["tls"], chance, slips=0)} for _ in range(50)]
    assert 0.2 < accepted_by_both(cluster, specs) / len(specs) < 0.8


def test_only_the_go_managers_defaults_are_stored(cluster):
    assert "spec" not in cluster.apply(CONNECTOR.new(), dry_run=True)
    assert admit(cluster, {}) == GO_DEFAULTS
    assert admit(cluster, {"tls": {}, "runtimeAgent": {}}) == GO_DEFAULTS | {"tls": {}, "runtimeAgent": {}}
    partial = admit(cluster, {"appGateway": {"proxyTimeout": "2m"}})
    assert partial["appGateway"] == GO_DEFAULTS["appGateway"] | {"proxyTimeout": "2m"}


def test_a_refusal_names_the_field_and_shows_a_good_value(cluster):
    for timeout in ("30", "0s", "-5s", "9999999h"):
        with pytest.raises(RefusedError, match=r"spec\.appGateway\.proxyTimeout.*such as 10s"):
            admit(cluster, {"appGateway": {"proxyTimeout": timeout}})
    with pytest.raises(RefusedError, match=r"spec\.domainName.*such as example\.com"):
        admit(cluster, {"domainName": "https://example.com"})


def test_kubectl_get_finds_the_module_by_category_and_shows_its_state(cluster):
    cluster.apply(CONNECTOR.new())
    status = {"state": "Ready", "served": "", "domainName": "example.com", "version": "2.0.0"}
    cluster.patch(CONNECTOR, {"status": status}, subresource="status")
    header, row = cluster.kubectl("get", "kyma-modules", "-n", names.NAMESPACE).stdout.splitlines()
    assert header.split() == ["NAME", "STATE", "DOMAIN", "VERSION", "AGE"]
    assert row.split()[1:4] == ["Ready", "example.com", "2.0.0"]


def test_bad_values_from_under_a_laxer_crd_block_no_other_write(cluster):
    bad = {
        "domainName": "https://" + "a" * 600,
        "appGateway": {"proxyTimeout": "30", "requestTimeout": "9999999h"},
    }
    # Just within Go's 64 bits, and beyond them.
    bad["runtimeAgent"] = {"controllerSyncPeriod": "999999999s" * 9, "minimalConfigSyncTime": "999999h" * 9}
    store_unchecked(cluster, bad)

    status = {"state": "Error", "served": "True"}
    cluster.apply(CONNECTOR.new(status=status), subresource="status")
    cluster.patch(CONNECTOR, {"metadata": {"finalizers": [names.FINALIZER]}})
    stored = cluster.patch(
        CONNECTOR, {"spec": {"deletionPolicy": "Keep", "appGateway": {"logLevel": "warn"}}}
    )

    assert stored["status"] == status
    with pytest.raises(InvalidSpecError, match=r'spec\.appGateway\.proxyTimeout is "30"'):
        parse_spec(stored["spec"])
    cluster.delete(CONNECTOR)
    assert CONNECTOR in cluster
    cluster.patch(CONNECTOR, {"metadata": {"finalizers": None}})
    assert CONNECTOR not in cluster


def store_unchecked(cluster, spec):
    """As under the Go manager's CRD, which took any text for a domain or a timeout."""

    def use(schema):
        cluster.patch(CRD, [{"op": "replace", "path": "/spec/versions/0/schema", "value": schema}])

    def is_checked_again():
        try:
            admit(cluster, {"appGateway": {"proxyTimeout": "31"}})
        except RefusedError as refusal:
            return "such as 10s" in refusal.message
        return False

    ours = cluster[CRD]["spec"]["versions"][0]["schema"]
    use({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}})
    eventually(lambda: cluster.apply(CONNECTOR.new(spec=spec), manager="go-era"))
    use(ours)
    eventually(is_checked_again)
