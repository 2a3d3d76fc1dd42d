"""The generated CRD on a real API server."""

import random
import re

from application_connector.api import names
from application_connector.api.openapi import fields
from application_connector.api.rules import VALIDATIONS
from tests.helpers.api.admission import SCHEMA, accepted_by_both, spec_with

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
NAME_EDGES = ["", "a", "A", "a\n", "a/b", "/a~1", "/~", "a:1", "..a", "٣", "a" * 64]
PIECES = [*"019.-+*:/_ \t\n\v\fsmhaZµμ٣\N{KELVIN SIGN}\N{NO-BREAK SPACE}", "ms", "*.", "-cacert", ""]
OTHER_TYPES = [None, True, 0, 30, 0.3, "true", [], {}]


def distinct_fields():
    """One of each, where several blocks share a field."""
    found = {repr(field | {"description": ""}): (path, field) for path, field in fields(SCHEMA, "spec")}
    return found.values()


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
    if "items" in field:
        return [any_value(field["items"], chance, slips) for _ in range(chance.randint(0, 2))]
    if "additionalProperties" in field:
        key = any_value({"example": chance.choice(["team", "example.com/team", "app"])}, chance, slips)
        return {str(key): any_value(field["additionalProperties"], chance, slips)}
    good = chance.choice(field.get("enum") or [field.get("example", field.get("default"))])
    if not isinstance(good, str) or chance.random() >= slips:
        return good
    text = chance.choice([good, chance.choice(EDGES)])
    cut = chance.choice([0, len(text), chance.randint(0, len(text))])
    return text[:cut] + chance.choice(PIECES) + text[cut + chance.randint(0, 1) :]


def test_admission_and_the_operator_agree_at_the_edge_of_every_rule(cluster):
    texts = {
        (field["maxLength"], repr(field[VALIDATIONS])): path
        for path, field in distinct_fields()
        if "maxLength" in field
    }
    specs = [
        spec_with(path, text)
        for path in texts.values()
        for text in (NAME_EDGES if re.search(r"\[\]|\*|image|Host", path) else EDGES)
    ]
    specs += [spec_with("spec.appConnValidator.eventingPublisherHost", f"a:{n}") for n in (0, 65535, 65536)]
    assert 0.2 < accepted_by_both(cluster, specs) / len(specs) < 0.8


def test_admission_and_the_operator_agree_on_random_specs(cluster):
    chance, schema = random.Random(1), SCHEMA
    specs = [any_value(schema, chance) for _ in range(20)]
    # One field at a time too, or a second mistake would hide a disagreement.
    for path, field in distinct_fields():
        specs += [spec_with(path, any_value(field, chance, slips=0.8)) for _ in range(3)]
    specs += [{"tls": any_value(schema["properties"]["tls"], chance, slips=0)} for _ in range(30)]
    assert 0.2 < accepted_by_both(cluster, specs) / len(specs) < 0.8
