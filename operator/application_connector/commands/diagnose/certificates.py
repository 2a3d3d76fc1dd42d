"""Both ends of mutual TLS: the server certificate, and the CA that clients are checked against."""

from datetime import datetime

from application_connector.api import names
from application_connector.api.reasons import ConditionType, Reason
from application_connector.commands.diagnose.context import CheckContext
from application_connector.commands.shared.findings import (
    Finding,
    Findings,
    from_condition,
    needs,
    note,
    problem,
)
from application_connector.commands.shared.ingress_trust import (
    gains_and_losses,
    named_ca_secret,
    planned_trust,
    stored_trust,
)
from application_connector.errors import listing
from application_connector.module import refs
from application_connector.module.conditions import Condition
from application_connector.module.desired import plan_certificate
from application_connector.module.tls.plan import TLSPlan, check_served
from application_connector.module.trust.inputs import TrustInput
from application_connector.module.trust.plan import TrustPlan, plan_trust
from application_connector.pki.tls_secrets import check_secret


async def check_certificate(context: CheckContext) -> Findings:
    if context.spec is None:
        yield needs("a valid spec")
        return
    condition = planned_condition(context, ConditionType.CERTIFICATE)
    if condition is None:
        yield needs("an installed module")
        return
    # The plan covers what the operator would serve. If that is down, the Gateway may serve another.
    if condition.status and (served := await context.served_secret()) and (domain := context.domain):
        ref = refs.istio_secret(served)
        secret = check_secret(await context.reader.get(ref), names.gateway_host(domain), context.now)
        if not secret.is_usable:
            yield problem(
                f"The Gateway serves {ref}, which {secret.problem}", "a leading operator repairs that"
            )
            return
    yield from_condition(condition)


async def check_client_ca(context: CheckContext) -> Findings:
    if context.spec is None:
        yield needs("a valid spec")
        return
    if (inputs := context.observed.trust) is None:
        yield needs("an installed module, and an inventory that this release can read")
        return
    if conflict := planned_condition(context, ConditionType.CLIENT_CA):
        yield from_condition(conflict)
    yield client_ca_result(inputs, context.now, is_in_use=await context.is_in_use())


def client_ca_result(inputs: TrustInput, now: datetime, *, is_in_use: bool) -> Finding:
    plan = plan_trust(inputs, now)
    condition = plan.condition
    if condition.status is None:
        return from_condition(condition)
    named = named_ca_secret(inputs.gateway if isinstance(inputs.gateway, dict) else None)
    if named not in (None, names.TRUST_BUNDLE) and not plan.bundle:
        return note(
            f"The Gateway was changed to take its client CA from the Secret {named}, which is not checked"
        )
    # The condition tells of the bundle that the operator would write. If that is down, another is stored.
    if named == names.TRUST_BUNDLE and (lag := _lag(inputs, plan, now)):
        return problem(f"{refs.TRUST_BUNDLE} {lag}", "a leading operator repairs that")

    trusts_the_servers_ca = any(ca.secret.name == inputs.credential for ca in plan.cas)
    if condition.reason == Reason.CLIENT_CA_MISSING and (trusts_the_servers_ca or is_in_use):
        return problem(condition.message)
    if condition.status and trusts_the_servers_ca and inputs.credential not in inputs.secret_names:
        own = refs.istio_secret(names.client_ca_secret(inputs.credential))
        return problem(
            f"{refs.TRUST_BUNDLE} trusts every client certificate from the CA inside {inputs.credential}",
            f"create {own} with the CA that you mean, or empty to have none",
        )
    return from_condition(condition)


def _lag(inputs: TrustInput, plan: TrustPlan, now: datetime) -> str | None:
    if not isinstance(inputs.bundle, dict):
        return "does not exist, so a new ingress pod trusts no client"
    if plan.bundle is None or inputs.bundle.get("data") == plan.bundle["data"]:
        return None
    stored = stored_trust(inputs, now)
    gains, losses = gains_and_losses(stored, planned_trust(plan, stored, now), plan.clients, plan.cas)
    details = [
        f"{words} {listing(who)}" for words, who in (("still trusts", losses), ("lacks", gains)) if who
    ]
    return ", and ".join(details) or "is out of date"


def planned_condition(context: CheckContext, type_: ConditionType) -> Condition | None:
    """As the operator would set it."""
    seen = context.observed
    if seen.spec and seen.may_apply:
        plan: TLSPlan | None = plan_certificate(seen, seen.spec, seen.inventory.state)
    else:
        plan = check_served(seen.resource, seen.inventory, seen.live, seen.now)
    return next((each for each in (plan.conditions if plan else ()) if each.type == type_), None)
