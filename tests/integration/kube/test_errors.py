"""A refusal names the field, and never its value."""

import jsonpatch
import pytest

from application_connector.kube import kinds
from application_connector.kube.errors import ApiError

PASSWORD = 'hunter2": x, hunter2'
POD = {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "app", "image": "a:1"}]}}
APP = kinds.DEPLOYMENT.named("app", "default").new(
    spec={"selector": {"matchLabels": {"a": "b"}}, "template": POD}
)
CONTAINER = "/spec/template/spec/containers/0"


async def test_the_real_server_is_quoted_without_the_value(client):
    for path, value, words in [
        (f"{CONTAINER}/env", {"PASSWORD": PASSWORD}, "env"),
        (f"{CONTAINER}/args", [{"a": PASSWORD}, [PASSWORD]], "args"),
        (f"{CONTAINER}/ports", [{"containerPort": PASSWORD}], "containerPort"),
        (
            f"{CONTAINER}/env",
            [{"name": "A", "valueFrom": {"fieldRef": {"fieldPath": PASSWORD}}}],
            "fieldPath",
        ),
        (
            f"{CONTAINER}/imagePullPolicy",
            PASSWORD,
            'imagePullPolicy: Unsupported value: supported values: "A',
        ),
        (f"{CONTAINER}/volumeMounts", [{"name": PASSWORD, "mountPath": "/a"}], "name: Not found"),
        ("/spec/selector/matchLabels/a", PASSWORD, "spec.selector"),
        ("/metadata/finalizers", [PASSWORD, PASSWORD], "metadata.finalizers"),
        ("/metadata/creationTimestamp", PASSWORD, "parsing time"),
    ]:
        for write in (client.apply, client.create):
            with pytest.raises(ApiError) as refusal:
                await write(jsonpatch.apply_patch(APP, [{"op": "add", "path": path, "value": value}]))
            assert words in refusal.value.message
            assert "hunter2" not in str(refusal.value)
