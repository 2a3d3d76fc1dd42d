"""Istio's sidecars, without which the mesh's mutual TLS shuts a workload out."""

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.kube.objects import Object, Ref, dig, is_terminating
from application_connector.lifecycle.conditions import listing
from application_connector.lifecycle.dependencies import istio_condition
from application_connector.lifecycle.workloads import workloads_of
from application_connector.support.diagnose.context import CheckContext
from application_connector.support.diagnose.results import CheckResults, needs, ok, problem

_SIDECAR = "istio-proxy"


async def check_sidecars(context: CheckContext) -> CheckResults:
    if not istio_condition(context.facts).status:
        yield needs("Istio")
        return
    namespace = await context.reader.get(kinds.NAMESPACE.named(names.NAMESPACE))
    if dig(namespace, "metadata", "labels", "istio-injection") == "disabled":
        yield problem(
            f"{names.NAMESPACE} has the label istio-injection=disabled, so new pods get no sidecar",
            f"run `kubectl label namespace {names.NAMESPACE} istio-injection-`",
        )
    for ref in workloads_of(context.resource):
        pods = await context.reader.list(kinds.POD, ref.namespace, labels=f"app={ref.name}")
        running = [pod for pod in pods if not is_terminating(pod) and dig(pod, "status", "phase") != "Failed"]
        if bare := [Ref.of(pod).name for pod in running if not _has_sidecar(pod)]:
            yield problem(
                f"There is no Istio sidecar in {listing(bare)}",
                f"check istiod, then run `kubectl -n {ref.namespace} rollout restart deploy/{ref.name}`",
            )
        elif running:
            yield ok(f"Each pod of {ref.name} has one")


def _has_sidecar(pod: Object) -> bool:
    # A native sidecar is an init container.
    containers = pod["spec"]["containers"] + pod["spec"].get("initContainers", [])
    return any(each["name"] == _SIDECAR for each in containers)
