"""One pass over the module, from reading the resource to writing its status."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime

from application_connector.api import names
from application_connector.controller.applications import ApplicationMonitor
from application_connector.controller.inventory_store import InventoryStore, resource_manager
from application_connector.controller.observe import observe
from application_connector.controller.old_extension import remove_old_extension
from application_connector.controller.report import Attempt, Report, report_duplicate, report_on
from application_connector.controller.steps.bootstrap import prepare
from application_connector.controller.steps.module import apply
from application_connector.controller.steps.record_revision import record_revision
from application_connector.controller.steps.trust import apply_trust
from application_connector.controller.steps.uninstall import uninstall
from application_connector.engine.apply import remove_finalizers
from application_connector.engine.changeset import ChangeSet
from application_connector.engine.rollouts import RolloutJudge
from application_connector.errors import ExplainedError, sentence
from application_connector.kube.cache import Cache
from application_connector.kube.client import Client
from application_connector.kube.errors import ApiError, ConflictError, NotFoundError
from application_connector.kube.events import send_events
from application_connector.kube.objects import Object, Ref, is_terminating, selector
from application_connector.module import refs
from application_connector.module.desired import decide
from application_connector.module.events import status_refused
from application_connector.module.served import elect
from application_connector.module.status import stored_status
from application_connector.module.trust.plan import TrustPlan, plan_trust
from application_connector.render.renderer import Renderer
from application_connector.runtime.loop import Result

logger = logging.getLogger(__name__)

_OUR_LABELS = selector(names.OWNER_LABELS)


class Reconciler:
    def __init__(
        self,
        client: Client,
        cache: Cache,
        renderer: Renderer,
        on_report: Callable[[Report | None], None],
    ) -> None:
        """`on_report` is told of each pass over the served resource; with None, that there is none."""
        self.client, self.cache, self.renderer, self.on_report = client, cache, renderer, on_report
        self.resources = resource_manager(client, self.read)
        self.store = InventoryStore(self.resources)
        self.rollouts = RolloutJudge(cache)
        self.applications = ApplicationMonitor(cache)
        self._last_trust: TrustPlan | None = None
        self._last_refusal: object = None
        self._has_one_extension = False

    async def reconcile_all(self) -> Result:
        """Reconciles the one ApplicationConnector that is served, and tells any other why it is not."""
        served, others = elect(await self.client.list(refs.CONNECTOR))
        if served:
            result = await self.reconcile(served)
        else:
            await self.store.delete_if_abandoned()
            self.on_report(None)
            result = Result()
        for other in others:
            released = await remove_finalizers(self.client, other, [names.FINALIZER])
            await self.publish(report_duplicate(released, served, datetime.now(UTC)))
        self._has_one_extension = self._has_one_extension or await remove_old_extension(self.client)
        await self.cache.drop_unused()
        return result

    async def reconcile(self, resource: Object) -> Result:
        observed = trust = desired = applications = error = None
        changes = ChangeSet()
        try:
            inventory, changes = await prepare(resource, self.client, self.cache, self.store, self.renderer)
            observed = await observe(
                resource, inventory, self.cache, self.read, self.rollouts, self.renderer.release
            )
            if observed.may_uninstall:
                changes = await uninstall(observed, self.client, self.store)
            elif observed.trust:
                trust = plan_trust(observed.trust, observed.now, self._last_trust)
                inventory, trust_changes = await apply_trust(trust, inventory, self.client, self.store)
                changes, self._last_trust = changes + trust_changes, trust
                if observed.may_apply:
                    desired = await decide(replace(observed, inventory=inventory), trust, self.renderer)
                    changes += await apply(desired, inventory, self.client, self.store)
                    changes += await record_revision(observed, desired, changes, self.client, self.resources)
        except Exception as caught:
            desired, error = None, _explain(caught)  # What was not applied must not reach the status.
        # After the writes, so that no repair waits until thousands of Applications are read.
        if observed and not observed.may_uninstall:
            applications = await self.applications.check(stored_status(resource).applications, observed.now)
        return await self.report(
            Attempt(resource, observed, trust, desired, changes, error, datetime.now(UTC), applications)
        )

    async def report(self, attempt: Attempt) -> Result:
        backoff = self.resources.backoff
        report = report_on(attempt, backoff.contested(), backoff.next_turn_in())
        self.on_report(report)
        return report.result if await self.publish(report) else Result(needs_retry=True)

    async def publish(self, report: Report) -> bool:
        """Writes the status if it has changed, and the Events. False if the resource has changed first."""
        resource, events = report.resource, report.events
        is_gone = is_terminating(resource) and not resource["metadata"].get("finalizers")
        try:
            if not is_gone and report.status.to_wire() != resource.get("status"):
                await self.client.replace(
                    resource | {"status": report.status.to_wire()}, subresource="status"
                )
                events += report.transitions
        except (ConflictError, NotFoundError):
            return False
        except ApiError as error:
            # Once an hour, since Events expire and the write is tried again and again.
            refusal = (Ref.of(resource), resource["metadata"]["generation"], time.monotonic() // 3600)
            if error.status in (400, 403, 422) and refusal != self._last_refusal:
                events, self._last_refusal = (*events, status_refused(error)), refusal
            raise
        finally:
            await send_events(self.client, resource, events)
            for application, event in report.applications.events if report.applications else ():
                await send_events(self.client, application, [event])
        return True

    async def read(self, ref: Ref) -> Object | None:
        """One of the module's objects, or a Secret."""
        # Until this binding exists, we may read nothing else in its namespace.
        if ref == refs.ISTIO_ACCESS:
            return await self.cache.get(ref)
        return await self.cache.get_labelled(ref, _OUR_LABELS)


def _explain(error: Exception) -> str:
    """Logs the error, and words it for the status."""
    if isinstance(error, ExplainedError):
        logger.warning(sentence(error))
        return sentence(error)
    logger.exception("The pass failed")
    return f"The operator failed with {type(error).__name__}; please report that, with its log."
