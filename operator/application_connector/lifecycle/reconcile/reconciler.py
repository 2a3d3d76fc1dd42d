"""One pass over the module, from reading the resource to writing its status."""

import logging
from dataclasses import dataclass, field
from datetime import UTC, datetime

from application_connector import refs
from application_connector.api import names
from application_connector.api.reasons import ConditionType, Reason
from application_connector.api.spec import InvalidSpecError, parse_spec
from application_connector.api.status import Status
from application_connector.engine.apply import remove_finalizers
from application_connector.errors import ExplainedError, sentence
from application_connector.kube.errors import ConflictError, KubeError, NotFoundError
from application_connector.kube.objects import Object, Ref, dig, is_terminating
from application_connector.lifecycle.conditions import Condition, failed, warning
from application_connector.lifecycle.election import elect, has_our_finalizer, why_not_served
from application_connector.lifecycle.facts import gather_facts
from application_connector.lifecycle.inventory import Inventory
from application_connector.lifecycle.reconcile.events import changed_conditions, repairs, send_events
from application_connector.lifecycle.reconcile.head_start import rendering_ahead, watch_ahead
from application_connector.lifecycle.reconcile.install import install, observe, report_workloads
from application_connector.lifecycle.reconcile.report import Report
from application_connector.lifecycle.reconcile.status import compose_status, stored_status
from application_connector.lifecycle.reconcile.tools import Tools
from application_connector.lifecycle.reconcile.uninstall import uninstall, why_blocked

logger = logging.getLogger(__name__)

_SUSPENDED = warning(
    ConditionType.READY,
    Reason.SUSPENDED,
    "Nothing is applied or healed while spec.suspend is true; set it to false to go on.",
)


@dataclass(frozen=True)
class PassResult:
    status: Status | None = None
    """Of the served resource, if there is one."""
    repaired: list[Ref] = field(default_factory=list)
    needs_retry: bool = False
    requeue_after: float | None = None


class Reconciler:
    def __init__(self, tools: Tools) -> None:
        self._tools = tools

    async def reconcile(self) -> PassResult:
        served, others = elect(await self._tools.client.list(refs.CONNECTOR))
        if served:
            result = await self._serve(served)
        else:
            await self._tools.inventories.delete_if_abandoned()
            await watch_ahead(self._tools)
            result = PassResult()
        for other in others:
            await self._turn_away(other, served)
        await self._tools.cache.drop_unused()
        return result

    async def _serve(self, resource: Object) -> PassResult:
        report = Report(resource)
        try:
            await self._look_after(report)
        except Exception as error:
            report.add(_explain(error, report.resource))
            report.needs_retry = True
        status = await self._publish(report)

        has_unknowns = any(finding.reason == Reason.READ_FAILED for finding in report.conditions.values())
        turn = self._tools.resources.backoff.next_turn_in()
        return PassResult(
            status=status,
            repaired=[entry.ref for entry in report.entries if entry.is_repair],
            needs_retry=report.needs_retry or has_unknowns or bool(report.unfinished),
            requeue_after=min([*report.requeue_after, *([turn] if turn else [])], default=None),
        )

    async def _look_after(self, report: Report) -> None:
        tools, resource = self._tools, report.resource
        inventory = await tools.inventories.load(resource)

        if is_terminating(resource):
            if blocked := await why_blocked(tools, resource):
                report.add(blocked)
            else:
                if await uninstall(tools, inventory, report):
                    report.resource = await remove_finalizers(tools.client, resource, [names.FINALIZER])
                return

        async with rendering_ahead(tools, resource, inventory):
            await self._keep(report, inventory)

    async def _keep(self, report: Report, inventory: Inventory) -> None:
        tools, resource = self._tools, report.resource
        # Adopted or fresh can only be told before we have changed anything.
        report.note(await tools.inventories.save(inventory))
        if not has_our_finalizer(resource):
            report.resource = await self._add_finalizer(resource)

        if dig(resource, "spec", "suspend") is True:
            await self._stand_still(report, _SUSPENDED)
            return
        try:
            spec = parse_spec(resource.get("spec"))
        except InvalidSpecError as error:
            await self._stand_still(report, failed(ConditionType.READY, Reason.INVALID_SPEC, str(error)))
        else:
            await install(tools, spec, inventory, report, datetime.now(UTC))

    async def _stand_still(self, report: Report, why: Condition) -> None:
        """Changes nothing, and still tells how the workloads are doing."""
        report.conditions.setdefault(ConditionType.READY, why)
        workloads = await observe(self._tools, report)
        await report_workloads(self._tools, workloads, await gather_facts(self._tools.cache), report)

    async def _add_finalizer(self, resource: Object) -> Object:
        metadata = resource["metadata"]
        first = (
            []
            if "finalizers" in metadata
            else [{"op": "test", "path": "/metadata/finalizers", "value": None}]
        )
        path, value = ("/-", names.FINALIZER) if "finalizers" in metadata else ("", [names.FINALIZER])
        patched = await self._tools.client.patch(
            Ref.of(resource),
            [
                {"op": "test", "path": "/metadata/uid", "value": metadata["uid"]},
                *first,
                {"op": "add", "path": f"/metadata/finalizers{path}", "value": value},
            ],
        )
        # If the spec has changed meanwhile, this pass is still about the old one, and its status is refused.
        return patched if patched["metadata"]["generation"] == metadata["generation"] else resource

    async def _turn_away(self, resource: Object, served: Object | None) -> None:
        report = Report(
            await remove_finalizers(self._tools.client, resource, [names.FINALIZER]), is_served=False
        )
        report.is_complete = True
        report.add(why_not_served(resource, served))
        await self._publish(report)

    async def _publish(self, report: Report) -> Status | None:
        """Writes the status if it has changed, and the Events. None for a resource that is gone."""
        client, resource, now = self._tools.client, report.resource, datetime.now(UTC)
        if is_terminating(resource) and not resource["metadata"].get("finalizers"):
            return None
        status = compose_status(report, now)
        events = [*report.events, *repairs(report.entries)]
        try:
            if status.to_wire() != resource.get("status"):
                await client.replace(resource | {"status": status.to_wire()}, subresource="status")
                events += changed_conditions(stored_status(resource), status, report)
        except (ConflictError, NotFoundError):
            report.needs_retry = True  # The resource has changed, and the next pass speaks of that.
        except KubeError:
            await send_events(client, resource, events, now)
            raise
        await send_events(client, resource, events, now)
        return status


def _explain(error: Exception, resource: Object) -> Condition:
    if isinstance(error, ExplainedError):
        message = sentence(error)
        logger.warning(message)
    else:
        logger.exception("The pass failed")
        message = f"The operator failed with {type(error).__name__}; please report that, with its log."
    reason = Reason.DELETION_FAILED if is_terminating(resource) else Reason.APPLY_FAILED
    return failed(ConditionType.INSTALLED, reason, message)
