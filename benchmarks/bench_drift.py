"""A repair of the gateway's image, beside one bare server-side apply that does the same."""

import time

from application_connector import refs
from application_connector.api import names
from application_connector.engine.ownership import applied_view
from benchmarks.rig import Row, answered_at, ratio_row, timed
from tests.harness.waiting import eventually

ROUNDS = 50
UNDISTURBED_SECONDS = 0.3


def measure(rig):
    module = rig.module()
    cluster = module.cluster
    view = applied_view(cluster[refs.GATEWAY], names.FIELD_MANAGER)
    desired = refs.GATEWAY.new(view["metadata"]["labels"], spec=view["spec"])

    def drift():
        edit = {"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "drifted:1"}
        cluster.patch(refs.GATEWAY, [edit], manager="kubectl-set")

    def repairs():
        return [
            each
            for each in cluster.writes()
            if each.resource not in ("events", "applicationconnectors/status")
        ]

    ours, written = [], set()
    for _ in range(ROUNDS):
        cluster.mark()
        drift()
        drifted_at = time.time()
        time.sleep(UNDISTURBED_SECONDS)
        module.wait_until_settled()
        ours.append(answered_at(eventually(repairs)[-1]) - drifted_at)
        written |= {(each.resource, each.name) for each in repairs()}

    module.operator.kill()
    bare = []
    for _ in range(ROUNDS):
        drift()
        time.sleep(UNDISTURBED_SECONDS)
        bare.append(timed(lambda: cluster.apply(desired, manager=names.FIELD_MANAGER)))
        time.sleep(UNDISTURBED_SECONDS)

    return [
        ratio_row(f"Drift until repaired, median of {ROUNDS}", ours, "one bare apply", bare, 10),
        Row(
            "Objects written for those repairs",
            str(len(written)),
            "",
            str(len(written)),
            "1",
            len(written) == 1,
        ),
    ]
