"""The runtime agent's connection to Compass, as far as the cluster shows it."""

from datetime import datetime

from application_connector.api import names
from application_connector.api.reasons import Reason
from application_connector.commands.diagnose.context import CheckContext
from application_connector.commands.shared.findings import Findings, from_condition, ok, problem
from application_connector.commands.shared.redaction import Redactor
from application_connector.errors import listing, when
from application_connector.kube import kinds
from application_connector.kube.objects import containers, dig
from application_connector.module import refs
from application_connector.module.compass import compass_condition

AGENT_CERTIFICATES = kinds.SECRET.named(names.AGENT_CERTIFICATES_SECRET, names.NAMESPACE)
_KEYS = ("RUNTIME_ID", "TENANT")
_KEYS_TO_ENROL = ("CONNECTOR_URL", "TOKEN")
_SKIP_VERIFY = {"name": "APP_SKIP_COMPASS_TLS_VERIFY", "value": "true"}
_ENROL_AGAIN = (
    f"put a new one-time token into {refs.AGENT_CONFIGURATION}, delete {refs.AGENT_CONNECTION}, "
    "and restart the agent"
)


async def check_compass(context: CheckContext) -> Findings:
    configuration = await context.reader.get(refs.AGENT_CONFIGURATION)
    if configuration is None:
        yield ok(f"Not used: there is no {refs.AGENT_CONFIGURATION}")
        return
    connection = await context.reader.get(refs.AGENT_CONNECTION)
    is_enrolled = dig(connection, "status", "connectionState") not in (None, "", Reason.CONNECTION_FAILED)

    needed = _KEYS if is_enrolled else _KEYS_TO_ENROL + _KEYS
    if missing := [key for key in needed if not dig(configuration, "data", key)]:
        yield problem(f"{refs.AGENT_CONFIGURATION} lacks {listing(missing)}", "add what Compass has issued")

    agent = await context.reader.get(refs.RUNTIME_AGENT)
    # The agent's error may quote its token.
    redacted = connection and Redactor([configuration]).clean(connection)
    condition = compass_condition(redacted, agent, context.now, is_redacted=True)
    if condition.reason == Reason.CONNECTING:
        logs = f"kubectl -n {names.NAMESPACE} logs deployment/{names.RUNTIME_AGENT}"
        yield problem(condition.message.rstrip("."), f"if that lasts, see `{logs}`")
    else:
        yield from_condition(condition)

    not_after = dig(connection, "status", "connectionStatus", "certificateStatus", "notAfter")
    if is_enrolled and await context.reader.get(AGENT_CERTIFICATES) is None:
        yield problem(
            f"{AGENT_CERTIFICATES} does not exist, so the agent exits at its next start",
            f"restore it from a backup, or {_ENROL_AGAIN}",
        )
    elif is_enrolled and not_after and (end := datetime.fromisoformat(not_after.upper())) < context.now:
        yield problem(f"The agent's client certificate expired on {when(end)}", _ENROL_AGAIN)

    if any(_SKIP_VERIFY in each.get("env", []) for each in containers(agent)):
        yield problem(
            "The agent does not verify the certificate of Compass",
            "set spec.runtimeAgent.skipCompassTLSVerify to false",
        )
