"""The values that YAML and JSON are read to, the limits, and the messages."""

import json

import pytest

from application_connector.kube.documents import UnreadableError, parse_documents

SCALARS = [
    *((word, True) for word in ("y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE")),
    *((word, False) for word in ("n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "FALSE")),
    *((word, None) for word in ("", "~", "null", "Null", "NULL", "!!null ''")),
    *((text, text) for text in ("oN", "yEs", "nULL", "o_n", "=", "<<", "10s", "1.2.3", "1:30", "1:30.5")),
    *((text, text) for text in ("2024-01-02", "2024-01-02T03:04:05Z", "_1", "0x", "0b2", "1e", ".", "+")),
    *((text, text) for text in (".inf", ".nan", "1e999", "9" * 5000, "0x" + "f" * 17, "١٢")),
    ("010", 8),
    ("-0644", -420),
    ("08", 8),
    ("0o17", 15),
    ("0x1F", 31),
    ("0b11", 3),
    ("1_000", 1000),
    ("0_x_1_", 1),
    ("1_0.2_5", 10.25),
    ("+5", 5),
    ("-0", 0),
    ("1e3", 1000),
    ("1E-2", 0.01),
    ("1.0", 1),
    ("1.", 1),
    (".5", 0.5),
    ("9007199254740993", 2**53 + 1),
    ("9" * 31, 10**31 - 1),
    ("9" * 32, int(1e32)),
    ("0" * 22 + "10", 10),
    ("0" * 21 + "10", 8),
    ("+" + "0" * 21 + "10", 10),
    ("'yes'", "yes"),
    ('"1"', "1"),
    ("|-\n  1", "1"),
    ("!!str 1", "1"),
    ("!!int '010'", 8),
    ("!!int text", "text"),
    ("!!float '1.5'", 1.5),
    ("!!bool 'on'", True),
    ("!!binary aGk=", "hi"),
    ("!!timestamp 2024-01-02", "2024-01-02"),
    ("!Ref 1", "1"),
    ("!!python/name:os.getcwd ''", ""),
]

READ = {
    "nothing": ("# later\n", []),
    "empty documents": ("---\n---\na: 1\n...\n---\n", [None, {"a": 1}, None]),
    "tagged collections": ("- !Sub [1]\n- !!set {a}\n- !!int [1]", [[[1], {"a": None}, [1]]]),
    "keys become text": ("{1: a, on: b, 1.5: c, 0x10: d}", [{"1": "a", "true": "b", "1.5": "c", "16": "d"}]),
    "alias": ("- &a {x: [1]}\n- *a", [[{"x": [1]}, {"x": [1]}]]),
    "alias as a key": ("- &a x\n- *a : 1", [["x", {"x": 1}]]),
    "key after a merge": ("{<<: {x: 1, z: 1}, x: 2}", [{"x": 2, "z": 1}]),
    "key before a merge": ("{x: 2, <<: {x: 1}}", [{"x": 1}]),
    "merge of a list": ("{<<: [{x: 1}, {x: 2, z: 2}]}", [{"x": 1, "z": 2}]),
    "two merges": ("{<<: {x: 1, z: 1}, <<: {x: 2}}", [{"x": 2, "z": 1}]),
    "merge in a merge": ("- &a {<<: {x: 1}}\n- {<<: *a}", [[{"x": 1}, {"x": 1}]]),
    "quoted merge key": ("{'<<': {x: 1}}", [{"<<": {"x": 1}}]),
    "escapes in YAML's text": ("a: '\\ud83d\\ude42'", [{"a": "\\ud83d\\ude42"}]),
    "JSON with tabs": ('\t{\n\t"a":\t[\n\t\t1\n\t]\n}', [{"a": [1]}]),
    "JSON's numbers": ("[1.0, 1e3, 0.5, 1e999, NaN]", [[1, 1000, 0.5, "1e999", "NaN"]]),
    "JSON with a huge number": (f"[{'9' * 40}]", [[10**40 - 1]]),
    "JSON with a surrogate pair": ('["\\ud83d\\ude42"]', [["🙂"]]),
    "JSON with what YAML takes for control characters": ('["\x7f \x85 \u2028"]', [["\x7f \x85 \u2028"]]),
    "JSON with a long key": (f'{{"{"k" * 2000}": 1}}', [{"k" * 2000: 1}]),
    "JSON with a line end before a colon": ('{"a"\n: 1}', [{"a": 1}]),
    "JSON documents in a row": ('{"a": 1}{"a": 2}\n[3]\n', [{"a": 1}, {"a": 2}, [3]]),
    "JSON with more values than YAML may have": (json.dumps([0] * 100_001), [[0] * 100_001]),
    "JSON with a last comma": ('{"a": [1,],}', [{"a": [1]}]),
    "JSON with a value left out": ('{"a": , "b"}', [{"a": None, "b": None}]),
    "JSON with a comment": ('{"a": 1} # mine', [{"a": 1}]),
    "JSON and then YAML": ('{"a": 1}\n---\nb: on', [{"a": 1}, {"b": True}]),
    "YAML that starts like JSON": ('{"a": on, b: 010}', [{"a": True, "b": 8}]),
}


def nested(levels, inside):
    return "[" * levels + inside + "]" * levels


def doubling(first, following):
    return f"- &a0 {first}\n" + "".join(
        f"- &a{n + 1} {following.replace('*', f'*a{n}')}\n" for n in range(30)
    )


TOO_DEEP = "it is nested more than 64 levels deep; check its brackets and aliases"
TOO_MUCH = "it holds too much once its aliases are expanded; split it into smaller files"
REFUSED = {
    "deep YAML": (nested(65, "x"), TOO_DEEP),
    "deep JSON": (nested(65, "1"), TOO_DEEP),
    "bottomless YAML": ("- " * 500_000, TOO_DEEP),
    "bottomless flow style": ("a: " + "[" * 500_000, TOO_DEEP),
    "bottomless JSON": ("[" * 500_000, TOO_DEEP),
    "deep by aliases": (f"- &a {nested(32, 'x')}\n- {nested(32, '*a')}", TOO_DEEP),
    "alias inside itself": ("&a [*a]", TOO_DEEP),
    "merge of itself": ("&a {<<: *a}", TOO_DEEP),
    "countless values": ("- x\n" * 100_000, "it has over 100,000 values; split it into smaller files"),
    "countless documents": ("---\n" * 100_001, "it has over 100,000 values"),
    "alias bomb": (doubling("[]", "[*, *]"), TOO_MUCH),
    "merge bomb": (doubling("{x: 1}", "{<<: [*, *]}"), TOO_MUCH),
    "long text, often aliased": (f"- &a {'x' * 2**20}\n" + "- *a\n" * 4, TOO_MUCH),
    "repeated key": ("a: 1\nb: 2\na: 3", 'line 3 repeats the key "a"; keep one of the two'),
    "key repeated in another spelling": ("on: 1\n'true': 2", 'line 2 repeats the key "true"'),
    "key repeated around a merge": ("a: 1\n<<: {b: 1}\na: 2", 'line 3 repeats the key "a"'),
    "repeated JSON key": ('{"a": 1, "a": 2}', 'an object repeats the key "a"; keep one of the two'),
    "null key": ("a: 1\n~: 2", "line 2 has a key that is not text"),
    "list as a key": ("[a]: 1", "line 1 has a key that is not text"),
    "template": ("a: 1\nb: {{ c }}", "line 2 has a key that is not text; fill in any {{ template }}"),
    "merge of text": ("a: 1\n<<: b", "line 2 merges something that is not a mapping; write `<<: *anchor`"),
    "merge of a list of text": ("<<: [{a: 1}, b]", "line 1 merges something that is not a mapping"),
    "binary that is not base64": ("a: 1\nb: !!binary '%'", "line 2 is tagged !!binary but is not base64"),
    "unknown alias": ("a: 1\nb: *c", "line 2 is not valid YAML (found undefined alias"),
    "JSON that lacks a comma": ('{\n"a": 1\n"b": 2}', "line 3 is not valid YAML"),
    "tab": ("a:\n\tb: 1", "line 2 is indented with a tab; use spaces"),
    "fence": ("```yaml\na: 1\n```", "line 1 is a Markdown fence; remove it"),
    "// comment": ('// mine\n{\n"a": 1}', "line 1 is a // comment; remove it"),
    "no-break space": ("a:\N{NO-BREAK SPACE}1\nb: 2", "line 1 has a no-break space"),
    "control character": ("a: \x00", "it holds control characters; pass a text file of YAML or JSON"),
}


@pytest.mark.parametrize(("text", "value"), SCALARS, ids=[text[:40] for text, _ in SCALARS])
def test_a_scalar_has_its_value(text, value):
    # As text, because True == 1 == 1.0.
    assert repr(parse_documents(f"a: {text}")) == repr([{"a": value}])


@pytest.mark.parametrize("form", READ)
def test_a_text_has_its_documents(form):
    text, documents = READ[form]
    assert json.dumps(parse_documents(text), sort_keys=True) == json.dumps(documents, sort_keys=True)


def test_an_alias_is_a_copy():
    [[first, second]] = parse_documents("- &a {x: []}\n- *a")
    first["x"].append(1)
    assert second == {"x": []}


@pytest.mark.parametrize("text", [nested(64, "1"), nested(64, "1") + " # YAML"], ids=["JSON", "YAML"])
def test_the_greatest_depth_is_read(text):
    assert parse_documents(text) == [json.loads(nested(64, "1"))]


def test_nearly_too_many_values_are_read():
    assert parse_documents("- x\n" * 99_990) == [["x"] * 99_990]


@pytest.mark.parametrize("fault", REFUSED)
def test_a_refusal_names_the_cause(fault):
    text, cause = REFUSED[fault]
    with pytest.raises(UnreadableError) as refusal:
        parse_documents(text)
    assert str(refusal.value).startswith(cause)
