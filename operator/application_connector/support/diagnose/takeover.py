"""Fields that were added by hand under the Go manager, and that the spec should take over."""

from application_connector.lifecycle.adoption.preserved_fields import explain_preserved
from application_connector.support.diagnose.context import CheckContext
from application_connector.support.diagnose.results import CheckResults, note


async def check_takeover(context: CheckContext) -> CheckResults:
    for explanation in explain_preserved((await context.state()).preserved_fields):
        yield note(explanation)
