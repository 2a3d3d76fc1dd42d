"""`fleet status`."""

from datetime import UTC, datetime, timedelta

import pytest

from application_connector.commands.shared.terminal import show
from application_connector.fleet import names
from application_connector.fleet.overview import overview
from application_connector.fleet.overview_view import fleet_screen
from tests.harness.fleet import policy_ref

NOW = datetime(2030, 1, 1, tzinfo=UTC)
CLUSTERS = [
    names.CLUSTER.named("a").new({"ring": "canary"}, status={"moduleState": "Ready", "version": "2.0.0"}),
    names.CLUSTER.named("b").new(status={"moduleState": "Ready"}),
]


def heartbeat(cluster, age=5):
    time = (NOW - timedelta(seconds=age)).isoformat()
    lease = names.heartbeat(cluster).new(spec={"renewTime": time, "leaseDurationSeconds": 60})
    lease["metadata"]["managedFields"] = [{"time": time, "fieldsV1": {"f:spec": {"f:renewTime": {}}}}]
    return lease


def policy(state, generation=1):
    waves = [{"matchLabels": {"ring": ring}} for ring in ("canary", "misspelt")]
    counts = {"selected": 2, "ready": 1}
    obj = policy_ref("base").new(
        spec={"clusterSelector": {}, "rollout": {"waves": waves}},
        status={
            "observedGeneration": 1,
            "state": state,
            "description": "So.",
            "revision": "r2",
            "clusters": counts,
        },
    )
    obj["metadata"]["generation"] = generation
    return obj


def assignment(cluster, revision, *items):
    status = {"observedGeneration": 1, "appliedRevision": revision, "readySince": "then", "items": items}
    ref = names.ASSIGNMENT.named("base", names.cluster_namespace(cluster))
    obj = ref.new(spec={"revision": revision}, status=status)
    obj["metadata"]["generation"] = 1
    return obj


def test_the_tables(capsys):
    items = [
        {"item": "Application/crm", "state": "Applied"},
        {"item": "Application/erp", "state": "Overridden", "reason": "Its [b]own\x1b."},
    ]
    assignments = [assignment("a", "r2", *items), assignment("b", "r1"), assignment("left", "r1", *items)]
    show(fleet_screen(overview([policy("Soaking")], CLUSTERS, assignments, [heartbeat("a")], NOW)))
    assert capsys.readouterr().out.splitlines() == [
        "CLUSTER  STATE   VERSION  HEARD   LABELS",
        "a        Ready   2.0.0    5s ago  ring=canary",
        "b        Silent  -        never",
        "",
        "POLICY  STATE    REVISION  READY  DESCRIPTION",
        "base    Soaking  r2        1/2    So.",
        "",
        "POLICY  WAVE  READY  WAITING FOR",
        "base    1     1/1",
        "base    2     0/0",
        "base    3     0/1    b",
        "",
        "CLUSTER  POLICY  ITEM             STATE       REASON",
        "a        base    Application/erp  Overridden  Its [b]own .",
    ]


@pytest.mark.parametrize(
    ("state", "age", "needs_attention"),
    [
        ("Complete", 5, False),
        ("Paused", 5, False),
        ("Halted", 5, True),
        ("Refused", 5, True),
        ("Complete", 61, True),
    ],
)
def test_what_needs_attention(state, age, needs_attention):
    fleet = overview([policy(state)], CLUSTERS, [], [heartbeat("a"), heartbeat("b", age)], NOW)
    assert fleet.needs_attention is needs_attention


def test_a_finished_policy_with_a_failing_cluster_needs_attention():
    finished = policy("Complete")
    finished["status"]["clusters"]["failed"] = 1
    assert overview([finished], CLUSTERS, [], [heartbeat("a"), heartbeat("b")], NOW).needs_attention


def test_the_state_of_an_earlier_generation_is_not_shown_as_current():
    (row,) = overview([policy("Complete", generation=2)], CLUSTERS, [], [], NOW).policies
    assert (row.state, row.revision, row.waves) == ("Pending", None, [])
