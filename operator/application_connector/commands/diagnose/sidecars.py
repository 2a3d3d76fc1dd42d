"""Istio's sidecars, without which the mesh's mutual TLS shuts a workload out."""

from application_connector.api import names
from application_connector.commands.diagnose.context import CheckContext
from application_connector.commands.shared.findings import Findings, from_condition, needs, ok, problem
from application_connector.kube import kinds
from application_connector.kube.objects import dig
from application_connector.module.dependencies import istio_condition
from application_connector.module.workloads import pods_outside_mesh, sidecar_missing


async def check_sidecars(context: CheckContext) -> Findings:
    if not istio_condition(context.facts).status:
        yield needs("Istio")
        return
    namespace = await context.reader.get(kinds.NAMESPACE.named(names.NAMESPACE))
    if dig(namespace, "metadata", "labels", "istio-injection") == "disabled":
        yield problem(
            f"{names.NAMESPACE} has the label istio-injection=disabled, so new pods get no sidecar",
            f"run `kubectl label namespace {names.NAMESPACE} istio-injection-`",
        )
    for ref in context.observed.workload_refs:
        pods = await context.reader.list(kinds.POD, ref.namespace, labels=f"app={ref.name}")
        if outside := pods_outside_mesh(pods):
            yield from_condition(sidecar_missing(ref, outside))
        elif any(dig(pod, "status", "phase") == "Running" for pod in pods):
            yield ok(f"Each running pod of {ref.name} is in the mesh")
