"""The API server is real. It fetches logs from a stand-in for a kubelet, on loopback."""

from application_connector.api import names
from application_connector.module import refs
from tests.harness.program import program
from tests.helpers.commands.gather import unpack


def test_without_the_secrets_logs_stay_out_and_a_failure_keeps_the_old_file(connector, cluster, tmp_path):
    connector.create()
    path, plane = tmp_path / "support.tar.gz", cluster.plane
    partly = plane.write_kubeconfig("partly", plane.service_account_token(names.MANAGER, names.NAMESPACE))
    result = program("gather", "--output", path, "--kubeconfig", partly)
    assert result.returncode == 0, result.stderr
    assert "unread.txt" in result.stdout
    files = unpack(path)
    assert files["unread.txt"].startswith("Events and logs: left out")
    assert f"{refs.OWN_CA}: " in files["unread.txt"]
    assert f"objects/{refs.CONNECTOR.crd_name}.yaml" in files

    before = path.read_bytes()
    nobody = plane.write_kubeconfig("nobody", plane.service_account_token("default", "default"))
    assert program("gather", "--output", path, "--kubeconfig", nobody).returncode == 2
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)
