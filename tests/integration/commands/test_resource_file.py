import json

import pytest

from application_connector.commands.shared.resource_file import read_resource
from application_connector.sandbox.stand_ins import CONNECTOR

HEAD = "apiVersion: operator.kyma-project.io/v1alpha1\nkind: ApplicationConnector\n"
TEXT = HEAD + "metadata:\n  name: sample\n  annotations: {owner: Zoë 🙂}\nspec:\n  domainName: example.com\n"


@pytest.fixture
def read(tmp_path):
    def save_and_read(content):
        path = tmp_path / "cr.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_resource(path)

    return save_and_read


def test_scalars_and_merges_mean_what_they_mean_to_kubectl(read, cluster):
    scalars = (
        "y n Yes OFF oN ~ null Null 010 08 0o17 0x1F 0b11 1_000 _1 +5 -0 1e3 1.0 .5 1. 0.3 1:30 = 10s 1.2.3"
        " 2024-01-02 2024-01-02T03:04:05Z 1e999 'yes' \"1\""
    )
    lines = [f"  - {scalar}" for scalar in [*scalars.split(), "!!str 1", "!!int '1'", "{1: a, on: b}", ""]]
    lines += ["  - &a {x: 1, z: 1}", "  - {<<: *a, x: 2}", "  - {x: 2, <<: *a}", "  - {<<: [{x: 3}, *a]}"]
    text = HEAD + "metadata: {name: a}\nspec:\n  values:\n" + "\n".join(lines) + "\n"

    unchanged = ["patch", "--local", "--filename=-", "--type=merge", "--patch={}", "--output=json"]
    by_kubectl = json.loads(cluster.kubectl(*unchanged, stdin=text).stdout)

    # As text, because True == 1 == 1.0.
    assert json.dumps(read(text), sort_keys=True) == json.dumps(by_kubectl, sort_keys=True)


def test_what_kubectl_get_prints_can_be_read(read, cluster):
    cluster.kubectl("apply", "--namespace=kyma-system", "--filename=-", stdin=TEXT)
    for output in ("yaml", "json"):
        printed = cluster.kubectl("get", "applicationconnectors", "-A", "--show-managed-fields", "-o", output)
        assert read(printed.stdout) == cluster.list(CONNECTOR.kind)[0]
