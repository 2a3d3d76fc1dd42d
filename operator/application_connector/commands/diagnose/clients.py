"""Each ApplicationClient: whether it deserves trust, and whether the ingress goes by that."""

from collections.abc import Iterator
from datetime import datetime

from application_connector.api import names
from application_connector.api.clients import ClientState
from application_connector.api.reasons import Reason
from application_connector.commands.diagnose.context import CheckContext
from application_connector.commands.shared.findings import (
    Finding,
    Findings,
    from_condition,
    needs,
    note,
    ok,
    problem,
)
from application_connector.commands.shared.ingress_trust import planned_trust, stored_trust
from application_connector.errors import when
from application_connector.kube.objects import Ref
from application_connector.module import refs
from application_connector.module.trust.clients import JudgedClient, cut_off
from application_connector.module.trust.inputs import TrustInput
from application_connector.module.trust.plan import plan_trust
from application_connector.module.trust.renewal import due_for_renewal

_REPAIRED = "a leading operator repairs that"


async def check_clients(context: CheckContext) -> Findings:
    if not await context.reader.list(refs.APPLICATION_CLIENT):
        return
    if context.resource is None:
        yield needs(f"an {names.KIND}")
    elif (inputs := context.observed.trust) is None:
        yield needs("an installed module, and an inventory that this release can read")
    else:
        for result in client_results(inputs, context.now):
            yield result


def client_results(inputs: TrustInput, now: datetime) -> Iterator[Finding]:
    plan = plan_trust(inputs, now)
    if plan.condition.reason == Reason.READ_FAILED:
        yield from_condition(plan.condition)
        return
    stored = stored_trust(inputs, now)
    due, planned, trusted = due_for_renewal(plan.clients), planned_trust(plan, stored, now), 0
    # An issuer that a Secret or another client also gives stays in the bundle.
    lingering = stored.cas - planned.cas
    unblocked = planned.blocked - stored.blocked if inputs.virtual_service else frozenset()
    for client in plan.clients:
        ref = Ref.of(client.obj)
        for found in cut_off([client]):
            if found.issuer in lingering:
                yield problem(
                    f"{ref} is {client.state}, and {refs.TRUST_BUNDLE} still has its issuer", _REPAIRED
                )
            if found.fingerprint in unblocked:
                yield problem(
                    f"{ref} is {client.state}, and no route refuses its open connections yet", _REPAIRED
                )
        if client.state == ClientState.ACTIVE:
            trusted += stored.admits(client)
            if not stored.admits(client):
                remedy = (
                    _REPAIRED if planned.admits(client) else "another client with its certificate has ended"
                )
                yield problem(f"{ref} deserves trust, and the ingress refuses it", remedy)
        yield from _of_its_state(client, ref.name in due)
    yield ok(f"Trusted: {trusted} of {len(plan.clients)}")


def _of_its_state(client: JudgedClient, is_due: bool) -> Iterator[Finding]:
    ref = Ref.of(client.obj)
    if client.state in (ClientState.INVALID, ClientState.PENDING):
        yield problem(f"{ref} is {client.state}: {client.message}")
    elif is_due and client.certificate:
        yield problem(f"{ref}, valid until {when(client.certificate.validity.not_after)}: {client.message}")
    elif client.state == ClientState.EXPIRED:
        yield note(f"{ref} has expired, and its Application has a newer Active client; delete it")
