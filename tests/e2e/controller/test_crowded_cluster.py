from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from application_connector.api import names
from application_connector.kube import kinds


@pytest.mark.private_cluster
def test_unrelated_secrets_cost_neither_memory_nor_requests_at_start(module, cluster, operator):
    def start():
        cluster.mark()
        operator.restart()
        module.reconcile_now()
        reads = {
            (each.verb, each.resource, each.name) for each in cluster.requests() if each.resource == "secrets"
        }
        return psutil.Process(operator.pid).memory_info().rss, reads

    memory, reads = start()
    namespaces = (names.NAMESPACE, names.ISTIO_NAMESPACE)
    secrets = (kinds.SECRET.named(f"other-{n}", namespaces[n % 2]) for n in range(3000))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(cluster.apply, (ref.new(stringData={"key": "x" * 20_000}) for ref in secrets)))

    crowded_memory, crowded_reads = start()
    assert crowded_reads == reads
    assert crowded_memory <= memory * 1.1
