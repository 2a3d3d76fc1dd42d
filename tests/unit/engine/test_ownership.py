import pytest

from application_connector.engine.fields import tree
from application_connector.engine.ownership import left_by_restore
from application_connector.kube import kinds

DESIRED = kinds.DEPLOYMENT.named("app", "default").new({"app": "a"}, spec={"selector": {"a": "b"}})
SELECTOR, LABELS = ("f:spec", "f:selector"), ("f:metadata", "f:labels")
OUR_LABEL, NOTE = (*LABELS, "f:app"), ("f:metadata", "f:annotations", "f:note")
POD_NOTE = ("f:spec", "f:template", *NOTE)
PAUSED, PROBE = ("f:spec", "f:paused"), ("f:spec", "f:probe")
PROBE_PATH, PROBE_DEFAULT = (*PROBE, "f:path"), (*PROBE, "f:timeout")


@pytest.mark.parametrize(
    ("updated", "applied", "by_controller", "removed"),
    [
        pytest.param({SELECTOR, PAUSED}, None, set(), {PAUSED}, id="known by the selector"),
        pytest.param({LABELS, OUR_LABEL, PAUSED}, None, set(), {PAUSED}, id="known by our labels"),
        pytest.param({OUR_LABEL, PAUSED}, None, set(), set(), id="a controller that changed a label"),
        pytest.param({SELECTOR, NOTE, POD_NOTE}, None, set(), set(), id="annotations may be anybody's"),
        pytest.param({SELECTOR, NOTE, POD_NOTE}, {POD_NOTE}, set(), {POD_NOTE}, id="an annotation of ours"),
        pytest.param({SELECTOR, PAUSED}, {SELECTOR}, set(), set(), id="never applied by us"),
        pytest.param({SELECTOR, PROBE_DEFAULT}, {PROBE_PATH}, set(), {PROBE_DEFAULT}, id="a default inside"),
        pytest.param(
            {SELECTOR, PROBE, PROBE_PATH}, None, {PROBE_DEFAULT}, {PROBE_PATH}, id="a shared parent"
        ),
    ],
)
def test_what_goes_from_a_restored_object(updated, applied, by_controller, removed):
    owners = [("velero", "Update", updated), ("us", "Apply", applied), ("injector", "Update", by_controller)]
    entries = [
        {"manager": manager, "operation": operation, "fieldsV1": tree(fields)}
        for manager, operation, fields in owners
        if fields
    ]
    assert left_by_restore({"metadata": {"managedFields": entries}}, DESIRED, "us") == removed
