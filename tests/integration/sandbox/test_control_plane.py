import ssl

import psutil
import pytest
import urllib3

from application_connector.kube import kinds
from application_connector.sandbox.workspace import LOOPBACK


def test_it_listens_on_loopback_only(cluster):
    processes = [psutil.Process(child.process.pid) for child in cluster.plane.children.values()]
    sockets = [each for process in processes for each in process.net_connections() if each.status == "LISTEN"]
    assert {each.laddr.ip for each in sockets} == {LOOPBACK}


def test_neither_the_api_server_nor_etcd_serves_a_stranger(cluster):
    stranger = urllib3.PoolManager(ca_certs=str(cluster.plane.ca_file), retries=False)
    assert stranger.request("GET", f"{cluster.url}/version").status == 401
    with pytest.raises((urllib3.exceptions.HTTPError, ssl.SSLError)):
        stranger.request("GET", f"https://{LOOPBACK}:{cluster.plane.etcd_port}/version")
    assert cluster.plane.workspace.directory.stat().st_mode & 0o077 == 0


def test_the_api_servers_port_is_published(cluster):
    endpoints = cluster[kinds.ENDPOINT_SLICE.named("kubernetes", "default")]
    assert [entry["port"] for entry in endpoints["ports"]] == [cluster.plane.port]
