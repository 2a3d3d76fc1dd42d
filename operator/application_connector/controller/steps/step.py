"""What a step of the pass works with, what it gives back, and how it fails by itself."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from application_connector.controller.background_render import StillRenderingError
from application_connector.controller.inventory_store import InventoryStore
from application_connector.controller.reads.reader import ModuleReader
from application_connector.engine.changeset import ChangeSet
from application_connector.engine.drift_backoff import Contested
from application_connector.engine.resource_manager import ResourceManager
from application_connector.errors import ExplainedError, sentence
from application_connector.kube.client import Client
from application_connector.kube.events import ObjectEvent
from application_connector.module.conditions import Condition
from application_connector.module.installed import pass_failed
from application_connector.module.observed import Observed
from application_connector.module.trust.plan import TrustPlan
from application_connector.render.renderer import Renderer

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class StepContext:
    client: Client
    reader: ModuleReader
    resources: ResourceManager
    store: InventoryStore
    renderer: Renderer


@dataclass
class Outcome:
    """A step fills this as it goes, so that an error loses nothing of what it has done."""

    changes: ChangeSet = field(default_factory=ChangeSet)
    conditions: list[Condition] = field(default_factory=list)
    events: list[ObjectEvent] = field(default_factory=list)
    requeue_at: list[datetime] = field(default_factory=list)
    """When a pass is due that no watch would start."""
    details: dict[str, Any] = field(default_factory=dict)
    """Further fields of the status."""
    revision: str | None = None
    """For status.history."""
    contested: Contested = field(default_factory=dict)
    trust: TrustPlan | None = None
    """For the metrics."""
    has_failed: bool = False
    defers_status: bool = False
    """The next pass follows at once and writes the status, since it will know more than this one."""


Step = Callable[[StepContext, Observed, Outcome], Awaitable[None]]


async def attempt(step: Step, context: StepContext, observed: Observed) -> Outcome:
    """Turns an error into a condition, so that the next step still runs."""
    outcome = Outcome()
    try:
        await step(context, observed, outcome)
    except StillRenderingError:
        outcome.defers_status = True
    except Exception as error:
        outcome.conditions.insert(0, pass_failed(observed.resource, explain(error)))
        outcome.has_failed = True
    return outcome


def explain(error: Exception) -> str:
    """Logs the error, and words it for the status."""
    if isinstance(error, ExplainedError):
        logger.warning(sentence(error))
        return sentence(error)
    logger.exception("The pass failed")
    return f"The operator failed with {type(error).__name__}; please report that, with its log."
