"""Istio: its API, our two objects in it, and the ingress pods that serve them."""

from application_connector.api import names
from application_connector.commands.diagnose.context import CheckContext
from application_connector.commands.shared.findings import Findings, from_condition, ok, problem
from application_connector.kube import kinds
from application_connector.kube.objects import Object, dig, is_condition_true, is_terminating, selector
from application_connector.module import refs
from application_connector.module.dependencies import istio_condition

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
