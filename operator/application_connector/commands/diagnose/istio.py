"""Istio: its API, the module's objects in it, the ingress pods, and the workloads' sidecars."""

from application_connector.api import names
from application_connector.commands.diagnose.context import CheckContext
from application_connector.commands.shared.findings import Findings, from_condition, needs, note, ok, problem
from application_connector.kube import kinds
from application_connector.kube.objects import Object, dig, is_condition_true, is_terminating, selector
from application_connector.module import refs
from application_connector.module.dependencies import NO_AUTHORIZATION_POLICIES, istio_condition
from application_connector.module.workloads import pods_outside_mesh, sidecar_missing

_INGRESS = {"istio": "ingressgateway"}


async def check_istio(context: CheckContext) -> Findings:
    istio = istio_condition(context.facts)
    yield from_condition(istio)
    if not (istio.status and context.facts.istio_version):
        return

    if context.spec and context.domain:
        for ref in refs.istio_objects(context.facts.istio_version):
            if await context.reader.get(ref) is None:
                yield problem(f"{ref} does not exist, so no event gets in", "a leading operator restores it")

    labels, pods = await _ingress_labels(context), await ingress_pods(context)
    ready = sum(is_condition_true(pod, "Ready") and not is_terminating(pod) for pod in pods)
    if not pods:
        yield problem(
            f"No pod in {names.ISTIO_NAMESPACE} has the label {labels}, so nothing serves the Gateway",
            "install Istio's ingress gateway there",
        )
    elif not ready:
        yield problem(
            "No ingress pod is ready", f"see `kubectl -n {names.ISTIO_NAMESPACE} describe pods -l {labels}`"
        )
    else:
        yield ok(f"Ingress pods that are ready: {ready} of {len(pods)}")


async def ingress_pods(context: CheckContext) -> list[Object]:
    return await context.reader.list(kinds.POD, names.ISTIO_NAMESPACE, labels=await _ingress_labels(context))


async def _ingress_labels(context: CheckContext) -> str:
    return selector(dig(await context.istio_gateway(), "spec", "selector") or _INGRESS)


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


async def check_ingress_only(context: CheckContext) -> Findings:
    if context.spec is None:
        return
    version = context.facts.istio_security_version
    if not context.spec.app_conn_validator.ingress_only:
        yield note(
            "The module does not keep other pods from sending events as any Application; unless your own "
            "workloads call the validator directly, set spec.appConnValidator.ingressOnly to true"
        )
    elif not istio_condition(context.facts).status:
        yield needs("Istio")
    elif version is None:
        yield from_condition(NO_AUTHORIZATION_POLICIES)
    elif await context.reader.get(policy := refs.ingress_only_policy(version)):
        yield ok(f"{policy} exists")
    else:
        yield problem(
            f"{policy} does not exist, so any pod can reach the validator", "a leading operator restores it"
        )
