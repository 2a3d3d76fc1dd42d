import asyncio
import json

import pytest

from application_connector.commands.history.command import FIELD_MANAGER, write_spec
from application_connector.engine.ownership import is_person
from application_connector.errors import ExplainedError
from application_connector.kube.client import Client
from application_connector.kube.credentials import Credentials
from tests.compatibility.scenes import run
from tests.harness.program import program
from tests.helpers.module.scenes import templates


def test_a_failing_edit_is_listed_and_undone(module, cluster):
    before, good = templates(module), module.status()["history"][0]["revision"]
    spec, controls = module.get()["spec"], {"rollout": {"onFailure": "Hold"}}
    edit = {"image": "registry.invalid/any:broken", "env": [{"name": "PIN", "value": "Zq7marker"}]}
    edited = module.ref.new(spec={"appGateway": edit} | controls)
    cluster.kubectl("apply", "-f", "-", stdin=json.dumps(edited))
    module.wait_for("Error", "RolloutFailed")

    applied, ready = json.loads(run("history", "-o", "json", on=cluster))["revisions"]
    assert (applied["applied"], applied["readyAt"], ready["applied"], ready["digest"]) == (
        True,
        None,
        False,
        good,
    )
    assert applied["changes"] == [
        {"field": "spec.appGateway.env[PIN]", "before": None, "after": "[hidden]"},
        {"field": "spec.appGateway.image", "before": None, "after": edit["image"]},
    ]
    generation = module.get()["metadata"]["generation"]
    assert run("rollback", "--to", good, "--dry-run", on=cluster).startswith("Would write")
    assert module.get()["metadata"]["generation"] == generation

    assert "`kubectl apply` undoes this" in run("rollback", on=cluster)
    assert module.get()["spec"] == spec | controls
    module.wait_for("Ready")
    assert templates(module) == before

    cluster.kubectl("apply", "-f", "-", stdin=json.dumps(edited))
    assert module.get()["spec"]["appGateway"]["image"] == edit["image"]


def test_the_write_is_a_persons_edit_and_never_overruns_another(connector, cluster):
    def write(resource, level):
        async def connected():
            async with Client(Credentials(cluster.kubeconfig)) as client:
                await write_spec(client, resource, {"appGateway": {"logLevel": level}})

        asyncio.run(connected())

    read = connector.create()
    cluster.patch(connector.ref, {"status": {"state": "Processing", "served": "True"}}, subresource="status")
    write(read, "debug")
    assert FIELD_MANAGER in [each["manager"] for each in connector.get()["metadata"]["managedFields"]]
    assert is_person(FIELD_MANAGER)

    with pytest.raises(ExplainedError, match="has changed meanwhile"):
        write(read, "warn")
    assert connector.get()["spec"]["appGateway"]["logLevel"] == "debug"

    connector.set_spec(rollout={"paused": True, "onFailure": "Rollback"})
    assert "Rollout  paused, on failure: Rollback" in program("status", on=cluster).stdout
    assert json.loads(program("status", "-o", "json", on=cluster).stdout)["rollout"]["paused"] is True
