"""Istio: its API, our two objects in it, and the ingress pods that serve them."""

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.kube.objects import Object, condition, dig, is_terminating, selector
from application_connector.lifecycle.dependencies import judge_istio
from application_connector.support.diagnose.remarks import Remarks, from_finding, ok, problem
from application_connector.support.diagnose.scene import Scene, istio_objects

_INGRESS = {"istio": "ingressgateway"}


async def check_istio(scene: Scene) -> Remarks:
    istio = judge_istio(scene.facts)
    yield from_finding(istio)
    if not (istio.holds and scene.facts.istio_version):
        return

    if scene.spec and await scene.domain():
        for ref in istio_objects(scene.facts.istio_version):
            if await scene.reader.get(ref) is None:
                yield problem(f"{ref} does not exist, so no event gets in", "a leading operator restores it")

    labels, pods = await _ingress_labels(scene), await ingress_pods(scene)
    ready = sum(condition(pod, "Ready").get("status") == "True" and not is_terminating(pod) for pod in pods)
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


async def ingress_pods(scene: Scene) -> list[Object]:
    return await scene.reader.list(kinds.POD, names.ISTIO_NAMESPACE, labels=await _ingress_labels(scene))


async def _ingress_labels(scene: Scene) -> str:
    return selector(dig(await scene.istio_gateway(), "spec", "selector") or _INGRESS)
