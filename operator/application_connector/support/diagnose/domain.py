"""The domain under which external systems reach the module."""

from application_connector.lifecycle.dependencies import find_domain
from application_connector.support.diagnose.context import CheckContext
from application_connector.support.diagnose.results import CheckResults, from_condition, needs


async def check_domain(context: CheckContext) -> CheckResults:
    yield (
        from_condition(find_domain(context.spec, context.facts)[1]) if context.spec else needs("a valid spec")
    )
