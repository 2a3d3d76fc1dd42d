"""The fleet's syncer and its link to the hub, by what the syncer has left in this cluster."""

from application_connector.commands.diagnose.context import CheckContext
from application_connector.commands.shared.findings import Findings, needs, ok, problem
from application_connector.errors import ExplainedError, sentence, when
from application_connector.fleet import names
from application_connector.fleet.enrolment import Enrolment
from application_connector.kube import kinds
from application_connector.kube.lease import lease_lapse
from application_connector.kube.objects import dig

SYNCER = kinds.DEPLOYMENT.named(names.SYNCER, names.SYNC_NAMESPACE)


async def check_fleet(context: CheckContext) -> Findings:
    if not await has_joined(context):
        return
    secret = await context.reader.get(names.ENROLMENT)
    if secret is None:
        yield problem(f"{names.ENROLMENT} does not exist", "run `fleet join` again, or `fleet leave`")
        return
    try:
        enrolment = Enrolment.from_secret(secret)
    except ExplainedError as error:
        yield problem(sentence(error))
        return
    if enrolment.token.expires_at < context.now:
        yield problem(f"The token for the hub expired on {when(enrolment.token.expires_at)}", "join again")

    link = dig(await context.reader.get(names.LINK_STATE), "data", default={})
    if lapse := lease_lapse(dig(await context.reader.get(names.SYNC_LEASE), "spec", default={}), context.now):
        logs = f"kubectl -n {names.SYNC_NAMESPACE} logs deployment/{names.SYNCER}"
        yield problem(f"No syncer is leading, so nothing is synced: {lapse}", f"see `{logs}`")
    elif not link:
        yield needs("the syncer's first attempt to reach the hub")
    elif link.get("problem"):
        yield problem(f"The syncer has had no word with the hub since {link.get('since')}: {link['problem']}")
    else:
        yield ok(
            f"In touch with {enrolment.server} as {enrolment.cluster}; `fleet status` there shows each item"
        )


async def has_joined(context: CheckContext) -> bool:
    return await context.reader.get(kinds.NAMESPACE.named(names.SYNC_NAMESPACE)) is not None
