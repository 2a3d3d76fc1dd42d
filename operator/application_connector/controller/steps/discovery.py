"""Completes the inventory of the Go manager's installation, or of our own if its inventory was lost."""

from application_connector.controller.reads.inventory import discover_existing
from application_connector.controller.steps.step import Outcome, StepContext
from application_connector.module.events import adoption_events
from application_connector.module.inventory import Inventory
from application_connector.module.observed import Observed


async def discover(context: StepContext, observed: Observed, outcome: Outcome) -> Inventory:
    found = await discover_existing(observed.inventory, observed.facts, context.client.get, context.renderer)
    await context.store.save(found)
    outcome.events += [(observed.resource, event) for event in adoption_events(found.state)]
    return found
