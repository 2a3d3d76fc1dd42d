"""A blocked deletion hides other reasons to stand still, but never claims work that was not done."""

from datetime import UTC, datetime

import pytest

from application_connector import refs
from application_connector.api.reasons import ConditionType, Reason
from application_connector.lifecycle.conditions import warning
from application_connector.lifecycle.reconcile.report import Report
from application_connector.lifecycle.reconcile.status import compose_status


@pytest.mark.parametrize(
    ("spec", "has_installed", "expected"),
    [
        ({}, True, ("True", "Verified", "Every object")),
        ({"appGateway": {"proxyTimeout": "30"}}, False, ("False", "ApplyObjError", "proxyTimeout")),
        ({"suspend": True}, False, ("Unknown", "Deletion", "spec.suspend")),
    ],
)
def test_installed_is_verified_only_after_an_install(spec, has_installed, expected):
    resource = refs.CONNECTOR.named("sample", "kyma-system").new(spec=spec)
    resource["metadata"]["generation"] = 1
    report = Report(resource, is_complete=has_installed)
    report.add(warning(ConditionType.READY, Reason.DELETION_BLOCKED, "blocked"))

    status = compose_status(report, datetime(2030, 1, 1, tzinfo=UTC))
    [installed] = [each for each in status.conditions if each.type == ConditionType.INSTALLED]
    assert (status.state, installed.status, installed.reason) == ("Warning", *expected[:2])
    assert expected[2] in installed.message
