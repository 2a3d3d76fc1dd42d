import pytest
import urllib3

from application_connector.kube import kinds
from tests.harness.waiting import eventually


def test_a_second_control_plane_is_its_own_and_outlives_its_api_server(cluster, new_cluster):
    other = new_cluster()
    note = kinds.CONFIG_MAP.named("note", "default")
    other.apply(note.new())
    assert note not in cluster

    other.plane.kill_api_server()
    with pytest.raises(urllib3.exceptions.HTTPError):
        other.get(note)
    other.plane.start_api_server()

    assert note in other
    pod = kinds.POD.named("late", "default")
    other.apply(pod.new(spec={"containers": [{"name": "late", "image": "late:1"}]}))
    eventually(lambda: other[pod]["status"]["phase"] == "Running")
