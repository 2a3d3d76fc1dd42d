"""A refusal names the field, and never its value."""

import pytest

from application_connector.kube.errors import api_error

POLICY = (
    "ValidatingAdmissionPolicy 'no' with binding 'no' denied request: expected \"team\", got none: ask us"
)


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        (".env: expected list, got &{map[PASSWORD:hunter2\n}: x]}", ".env: expected list"),
        (
            "errors:\n  .a[0]: expected string, got &value.v{Value:7}\n  .b: expected map, got &{x}",
            "errors: .a[0]: expected string .b: expected map",
        ),
        ('.a: duplicate entries for key [="hunter2"]', ".a: duplicate entries for key [=(hidden)]"),
        ('.env[name="A=hunter2"].value: wrong', ".env[name=(hidden)].value: wrong"),
        (r'a: Invalid value: "x\": y, z": must be short', "a: Invalid value: must be short"),
        ("a: Invalid value: -1: must be positive", "a: Invalid value: must be positive"),
        ('a: Invalid value: {"b":["}: x"]}: field is immutable', "a: Invalid value: field is immutable"),
        (
            'a: Invalid value: v1.A{B:map[string]interface {}{"c":"d"}, E:[]v1.F(nil)}: field is immutable',
            "a: Invalid value: field is immutable",
        ),
        ('a: Invalid value: "hunter2": not supported: hunter2', "a: Invalid value: not supported: (hidden)"),
        ('a: Invalid value: "x": must be a date: "x"', 'a: Invalid value: must be a date: "(hidden)"'),
        ('a: Invalid value: "object": the object needs b', "a: Invalid value: the object needs b"),
        ('a: Invalid value: "a": must be a number', "a: Invalid value: must be a number"),
        ('a: Invalid value: "cut off: hunter2', "a: Invalid value"),
        ('a: Unsupported value: "x": supported values: "y"', 'a: Unsupported value: supported values: "y"'),
        ('[a: Duplicate value: "x", b: Not found: 7]', "[a: Duplicate value, b: Not found]"),
        ("cannot unmarshal number 1234 into field a", "cannot unmarshal number (hidden) into field a"),
        ('parsing time "x": extra text: "y"', "parsing time (hidden): extra text: (hidden)"),
        ('.containers[name="app"].port: expected numeric (int or float), got string', None),
        ('secrets "a" is forbidden: User "b" cannot get resource "secrets"', None),
        ('strict decoding error: unknown field "spec.typo"', None),
        (POLICY, None),
    ],
)
def test_values_are_cut_from_a_refusal_and_the_rest_is_kept(said, kept):
    assert api_error(422, {"message": said}).message == (kept or said)
