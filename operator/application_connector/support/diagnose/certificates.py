"""Both ends of mutual TLS: the server certificate, and the CA that clients are checked against."""

from application_connector.api import names
from application_connector.api.reasons import ConditionType, Reason
from application_connector.api.spec import Spec
from application_connector.kube.objects import dig
from application_connector.lifecycle import refs
from application_connector.lifecycle.findings import Finding
from application_connector.lifecycle.tls.client_ca import judge_client_ca
from application_connector.lifecycle.tls.planning import plan_tls
from application_connector.lifecycle.tls.secrets import ca_of, judge_secret
from application_connector.support.diagnose.remarks import (
    Level,
    Remark,
    Remarks,
    from_finding,
    needs,
    problem,
)
from application_connector.support.diagnose.scene import Scene


async def check_certificate(scene: Scene) -> Remarks:
    if scene.spec is None:
        yield needs("a valid spec")
        return
    finding = await _planned(scene, scene.spec, ConditionType.CERTIFICATE)
    # The plan judges what the operator is about to serve, which it does not while it is down.
    if finding.holds and (served := await served_secret(scene)) and (domain := await scene.domain()):
        ref = refs.istio_secret(served)
        verdict = judge_secret(await scene.reader.get(ref), names.gateway_host(domain), scene.now)
        if not verdict.is_usable:
            yield problem(
                f"The Gateway serves {ref}, which {verdict.problem}", "a leading operator mends that"
            )
            return
    yield from_finding(finding)


async def check_client_ca(scene: Scene) -> Remarks:
    if scene.spec is None:
        yield needs("a valid spec")
        return
    finding = await _planned(scene, scene.spec, ConditionType.CLIENT_CA)
    trusts_the_servers_ca = False
    if finding.reason != Reason.CLIENT_CA_CONFLICT and (served := await served_secret(scene)):
        own = names.client_ca_secret(served)
        secrets = {name: await scene.reader.get(refs.istio_secret(name)) for name in (served, own)}
        finding = judge_client_ca(served, secrets)
        trusts_the_servers_ca = secrets[own] is None and bool(ca_of(secrets[served]))
    if finding.reason == Reason.CLIENT_CA_MISSING and (trusts_the_servers_ca or await scene.is_in_use()):
        yield Remark(Level.PROBLEM, finding.message)
    else:
        yield from_finding(finding)


async def served_secret(scene: Scene) -> str | None:
    servers = dig(await scene.istio_gateway(), "spec", "servers", default=[])
    return next(filter(None, (dig(server, "tls", "credentialName") for server in servers)), None)


async def _planned(scene: Scene, spec: Spec, type_: ConditionType) -> Finding:
    domain, memory = await scene.domain(), await scene.memory()
    plan = await plan_tls(spec.tls, domain, scene.facts, memory, scene.reader.get, scene.now)
    return next(finding for finding in plan.findings if finding.type == type_)
