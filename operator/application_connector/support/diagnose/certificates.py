"""Both ends of mutual TLS: the server certificate, and the CA that clients are checked against."""

from application_connector import refs
from application_connector.api import names
from application_connector.api.reasons import ConditionType, Reason
from application_connector.api.spec import Spec
from application_connector.lifecycle.conditions import Condition
from application_connector.lifecycle.tls.plan import plan_tls
from application_connector.lifecycle.tls.reading import read_tls
from application_connector.lifecycle.tls.secrets import check_secret
from application_connector.lifecycle.trust.inputs import observe_trust
from application_connector.lifecycle.trust.plan import plan_trust
from application_connector.support.diagnose.context import CheckContext
from application_connector.support.diagnose.results import CheckResults, from_condition, needs, problem


async def check_certificate(context: CheckContext) -> CheckResults:
    if context.spec is None:
        yield needs("a valid spec")
        return
    condition = await _planned(context, context.spec, ConditionType.CERTIFICATE)
    assert condition is not None
    # The plan covers what the operator would serve. If that is down, the Gateway may serve another.
    if condition.status and (served := await context.served_secret()) and (domain := await context.domain()):
        ref = refs.istio_secret(served)
        secret = check_secret(await context.reader.get(ref), names.gateway_host(domain), context.now)
        if not secret.is_usable:
            yield problem(
                f"The Gateway serves {ref}, which {secret.problem}", "a leading operator mends that"
            )
            return
    yield from_condition(condition)


async def check_client_ca(context: CheckContext) -> CheckResults:
    if context.spec is None:
        yield needs("a valid spec")
        return
    given = await observe_trust(
        context.spec, await context.inventory(), context.facts, context.reader, context.reader.get
    )
    plan = plan_trust(given, context.now)
    condition = await _planned(context, context.spec, ConditionType.CLIENT_CA) or plan.condition
    trusts_the_servers_ca = any(ca.secret.name == given.credential for ca in plan.cas)
    if condition.reason == Reason.CLIENT_CA_MISSING and (trusts_the_servers_ca or await context.is_in_use()):
        yield problem(condition.message)
    else:
        yield from_condition(condition)


async def _planned(context: CheckContext, spec: Spec, type_: ConditionType) -> Condition | None:
    facts, state = context.facts, await context.state()
    live = await read_tls(spec, facts, state, context.reader, context.reader.get)
    plan = plan_tls(spec, facts, state, live, context.now)
    return next((condition for condition in plan.conditions if condition.type == type_), None)
