from dataclasses import replace

import pytest

from application_connector.api.spec import parse_spec
from application_connector.module.facts import Facts, Unknown
from application_connector.module.inventory import IngressSettings, PersistedState
from application_connector.module.revisions.pinning import Pin, frozen_spec
from tests.helpers.revisions.rules import PAUSED, RECORD, revision

FACTS = Facts(Unknown("unread"), True, "example.com", frozenset(), False, ())
STATE = PersistedState(domain="example.com")
HOLD = Pin(revision("good", 1, 1, spec={"appGateway": {"logLevel": "debug"}}), is_paused=True)


def test_pausing_after_a_rollback_keeps_what_istio_was_given():
    spec = parse_spec(
        {"rollout": PAUSED, "tls": {"minVersion": "1.3"}, "appConnValidator": {"ingressOnly": True}}
    )

    assert frozen_spec(spec, replace(HOLD, rolled_back=RECORD), FACTS, STATE) == spec
    assert not frozen_spec(spec, HOLD, FACTS, STATE).app_conn_validator.ingress_only


def test_it_keeps_that_also_once_the_spec_is_edited_again():
    applied = IngressSettings(
        min_version="1.3", ingress_only=True, additional_domains=("not-yet.example.com",)
    )

    frozen = frozen_spec(parse_spec({"rollout": PAUSED}), HOLD, FACTS, STATE.with_changes(ingress=applied))

    assert IngressSettings.of(frozen) == applied


def patch(kind, value):
    operation = {"op": "add", "path": "/metadata/annotations", "value": {"note": value}}
    return {"target": {"kind": kind, "name": "any"}, "operations": [operation]}


@pytest.mark.parametrize(
    ("applied", "written", "wanted"),
    [
        ([patch("Certificate", "old")], [], []),
        ([], [patch("Service", "new"), patch("Issuer", "new")], [patch("Issuer", "new")]),
        (
            [patch("Certificate", "old"), patch("Service", "old")],
            [patch("Certificate", "new"), patch("Service", "old")],
            [patch("Certificate", "new"), patch("Service", "old")],
        ),
        ([patch("Service", "old")], [], [patch("Service", "old")]),
    ],
)
def test_only_patches_for_the_certificate_pass_a_pause(applied, written, wanted):
    pin = Pin(revision("good", 1, 1, spec={"patches": applied}), is_paused=True)

    frozen = frozen_spec(parse_spec({"patches": written}), pin, FACTS, STATE)

    assert frozen.patches == parse_spec({"patches": wanted}).patches
