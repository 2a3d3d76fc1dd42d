"""`fleet status`."""

import json

from tests.harness.program import program


def test_json_and_the_exit_status_for_a_cluster_that_never_spoke(small_fleet):
    small_fleet.alpha.join(env="prod")
    small_fleet.apply_policy("base")
    result = program("fleet", "status", "-o", "json", on=small_fleet.hub)
    shown = json.loads(result.stdout)
    assert result.returncode == 1
    assert shown["clusters"] == [
        {"name": "alpha", "state": "Silent", "version": None, "heardAt": None, "labels": {"env": "prod"}}
    ]
    assert [(each["name"], each["state"]) for each in shown["policies"]] == [("base", "Pending")]
