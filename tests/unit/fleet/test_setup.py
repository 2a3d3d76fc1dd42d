"""`fleet init`, `fleet join` and `fleet leave`."""

import pytest

from application_connector.errors import ExplainedError
from application_connector.fleet.setup import access, arguments


@pytest.mark.parametrize(
    ("check", "typed", "words"),
    [
        (arguments.check_name, "Prod", "lower-case"),
        (arguments.check_name, "a.b", "lower-case"),
        (arguments.check_name, "a" * 46, "up to 45"),
        (arguments.check_image, "two words", "names no image"),
        (arguments.parse_labels, ["env"], "like env=prod"),
        (arguments.parse_labels, ["env=a,b"], "like env=prod"),
        (arguments.parse_labels, ["env=a", "env=b"], "two values"),
        (arguments.parse_allowed, ["appGateway.imag"], r"did you mean appGateway\.image\?"),
        (arguments.parse_allowed, [""], "no field"),
        (arguments.parse_allowed, ["spec.domainName"], "each cluster alone"),
    ],
)
def test_bad_arguments(check, typed, words):
    with pytest.raises(ExplainedError, match=words):
        check(typed)


def test_good_arguments():
    assert arguments.parse_labels(["example.com/a=", "b=c.d"]) == {"example.com/a": "", "b": "c.d"}
    paths = ["appConnValidator", "appGateway.podAnnotations.example.com/team"]
    assert arguments.parse_allowed(["spec.appConnValidator", *paths]) == paths


def test_no_rule_has_a_wildcard_and_no_secret_is_granted_across_a_cluster():
    granted = [*access.controller_access(), *access.member_access("alpha"), *access.syncer_access()]
    assert "*" not in str(granted)
    assert "secrets" not in str([each for each in granted if each["kind"] == "ClusterRole"])
