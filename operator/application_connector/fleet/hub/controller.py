"""Reconciles all ConnectorPolicies of the hub in one pass."""

import asyncio
import logging
import math
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain

from application_connector.engine.apply import remove_finalizers
from application_connector.errors import ExplainedError
from application_connector.fleet import names
from application_connector.fleet.hub.assignments import Assignments, is_released
from application_connector.fleet.hub.planning import MAX_PROBLEMS, failure_status, plan_deletion, plan_policy
from application_connector.fleet.hub.secret_replication import HubSecrets, SecretReplicator, secrets_in
from application_connector.fleet.members import Member, is_status_current, members, notable_items, shorten
from application_connector.fleet.metrics import DOWN, UP, FleetMetrics, set_counts
from application_connector.fleet.models import PolicyStatus, RolloutState
from application_connector.fleet.rotation import new_date_annotations
from application_connector.kube import kinds
from application_connector.kube.cache import Cache
from application_connector.kube.client import Client
from application_connector.kube.errors import ApiError, ConflictError, KubeError, NotFoundError
from application_connector.kube.objects import Object, Ref, by_name, dig, is_terminating, omit, pick
from application_connector.kube.watch import Scope
from application_connector.runtime.loop import Result

logger = logging.getLogger(__name__)

CONCURRENT_WRITES = 16
_PAGE_SIZE = 50
# Heartbeats trigger no pass, since a large fleet would cause them nonstop. They are polled instead.
_POLL_SECONDS, _SOAK_POLL_SECONDS = 5, 1
# The least gap between passes, so that a burst of reports costs one pass and one status write.
_MIN_GAP_SECONDS = 0.2


class Controller:
    def __init__(
        self, client: Client, cache: Cache, heartbeats: Cache, metrics: FleetMetrics, resync: float
    ) -> None:
        self._client, self._cache, self._heartbeats, self._metrics = client, cache, heartbeats, metrics
        self._replicator = SecretReplicator(client, metrics, resync)
        self._next_pass_at = -math.inf
        self._known_secrets: dict[str, Object] = {}
        self._copy_failures: list[str] = []

    async def run_pass(self) -> Result:
        await asyncio.sleep(max(0, self._next_pass_at - time.monotonic()))
        try:
            return await self._reconcile()
        finally:
            self._next_pass_at = time.monotonic() + _MIN_GAP_SECONDS

    async def _reconcile(self) -> Result:
        policies = await self._cache.list(names.POLICY, names.HUB_NAMESPACE)
        try:
            fleet, by_policy = await self._members(), await self._assignments()
            secrets = await self._secrets(policies, by_policy)
        except Exception as error:
            await self._report_failure(policies, error)
            raise

        failures, is_soaking = [], False
        for policy in policies:
            assignments = by_policy[Ref.of(policy).name]
            try:
                if is_terminating(policy):
                    failures += await self._finalize(policy, assignments, secrets)
                else:
                    status, write_failures = await self._reconcile_policy(policy, fleet, assignments, secrets)
                    failures += write_failures
                    is_soaking |= status.state == RolloutState.SOAKING
            except Exception as error:  # One policy must not hold up the others.
                if not isinstance(error, ExplainedError):
                    logger.exception("Cannot serve %s", Ref.of(policy))
                failures.append(f"{Ref.of(policy)}: {_cause(error)}")
                await self._report_failure([policy], error)
        failures += await self._sync_secrets_and_prune(fleet, secrets)

        for failure in failures[:MAX_PROBLEMS]:
            logger.warning(failure)
        return Result(bool(failures), _SOAK_POLL_SECONDS if is_soaking else _POLL_SECONDS)

    async def _members(self) -> list[Member]:
        clusters = await self._cache.list(names.CLUSTER)
        heartbeats = [*(await self._heartbeats.by_ref(Scope(kinds.LEASE, name=names.HEARTBEAT))).values()]
        fleet = members(clusters, heartbeats, datetime.now(UTC))
        set_counts(self._metrics.clusters, Counter(member.state for member in fleet))
        return fleet

    async def _assignments(self) -> dict[str, Assignments]:
        by_policy: dict[str, Assignments] = defaultdict(dict)
        for each in await self._cache.list(names.ASSIGNMENT):
            by_policy[each["metadata"]["name"]][each["metadata"]["namespace"]] = each
        return by_policy

    async def _secrets(self, policies: list[Object], by_policy: dict[str, Assignments]) -> HubSecrets:
        found = by_name(await self._cache.list(kinds.SECRET, names.HUB_NAMESPACE))
        users = chain(policies, *(each.values() for each in by_policy.values()))
        listed = {name for each in users for name in secrets_in(each)}
        dated, failures = {}, []
        for name in sorted(listed & found.keys()):
            try:
                dated[name] = await self._with_date(found[name])
            except ApiError as error:
                failures.append(shorten(f"cannot annotate {Ref.of(found[name])}: {error}"))

        paused = _paused(policies)
        if dated != self._known_secrets:
            # The watch on policies can be behind, and miss a pause from just before this change.
            live = _paused(await self._client.list(names.POLICY, names.HUB_NAMESPACE))
            self._known_secrets = dated if live == paused else {}
            paused |= live
        return HubSecrets(dated, set(found), {name: by_policy[name] for name in sorted(paused)}, failures)

    async def _with_date(self, secret: Object) -> Object:
        if annotations := new_date_annotations(secret, datetime.now(UTC)):
            change = pick(secret["metadata"], "resourceVersion") | {"annotations": annotations}
            return await self._client.patch(Ref.of(secret), {"metadata": change})
        return secret

    async def _reconcile_policy(
        self, policy: Object, fleet: list[Member], assignments: Assignments, secrets: HubSecrets
    ) -> tuple[PolicyStatus, list[str]]:
        metadata = policy["metadata"]
        plan = plan_policy(policy, fleet, assignments, datetime.now(UTC))
        if plan.opens_wave:
            # A watch can be behind, and the report that it has missed may be a failure.
            assignments = await self._live_assignments(metadata["name"])
            plan = plan_policy(policy, fleet, assignments, datetime.now(UTC))

        is_refused = plan.status.state == RolloutState.REFUSED  # It may be too large for a finalizer.
        if not is_refused and names.POLICY_FINALIZER not in metadata.get("finalizers", []):
            finalizers = [*metadata.get("finalizers", []), names.POLICY_FINALIZER]
            change = {"resourceVersion": metadata["resourceVersion"], "finalizers": finalizers}
            policy = await self._client.patch(Ref.of(policy), {"metadata": change})

        failures = await self._write(plan.writes, assignments, secrets)
        absent = [name for name in secrets_in(policy) if name not in secrets.existing]
        problems = [*(f"the hub lacks the Secret {names.HUB_NAMESPACE}/{name}" for name in absent), *failures]
        if secrets_in(policy):
            problems += [*secrets.failures, *self._copy_failures]
        problems += [*plan.status.problems, *secrets.held_by_others(policy, assignments)]
        status = plan.status.model_copy(update={"problems": problems[:MAX_PROBLEMS]})
        await self._write_status(policy, status.to_wire())
        return status, failures

    async def _write_status(self, policy: Object, status: Object) -> None:
        if status != policy.get("status"):
            with suppress(ConflictError, NotFoundError):  # The change triggers another pass.
                await self._client.replace(policy | {"status": status}, subresource="status")
                self._metrics.count(UP, "status")

    async def _report_failure(self, policies: list[Object], error: Exception) -> None:
        for policy in policies:
            with suppress(KubeError):  # The cause is in the log anyway.
                await self._write_status(policy, failure_status(policy, _cause(error)))

    async def _live_assignments(self, policy: str) -> Assignments:
        pages = self._client.pages(names.ASSIGNMENT, fields=f"metadata.name={policy}", size=_PAGE_SIZE)
        return {Ref.of(obj).namespace: trim_assignment(obj) async for page in pages for obj in page["items"]}

    async def _finalize(self, policy: Object, assignments: Assignments, secrets: HubSecrets) -> list[str]:
        if names.POLICY_FINALIZER not in policy["metadata"].get("finalizers", []):
            return []
        failures = []
        if not await self._is_hub_being_uninstalled():
            releases = plan_deletion(policy, assignments, datetime.now(UTC))
            failures = await self._write(releases, assignments, secrets)
        if not failures:
            await remove_finalizers(self._client, policy, [names.POLICY_FINALIZER])
        return failures

    async def _is_hub_being_uninstalled(self) -> bool:
        """A policy deleted along with its namespace or CRD must not remove anything from the clusters."""
        for ref in (kinds.NAMESPACE.named(names.HUB_NAMESPACE), kinds.CRD.named(names.POLICY.crd_name)):
            found = await self._client.get(ref)
            if found is None or is_terminating(found):
                return True
        return False

    async def _write(
        self, assignments: list[Object], existing: Assignments, secrets: HubSecrets
    ) -> list[str]:
        async def write(assignment: Object) -> None:
            ref, spec = Ref.of(assignment), assignment["spec"]
            # Its Secrets first, or the cluster would report them missing for a moment.
            if sources := secrets.sources(assignment):
                await self._replicator.add(ref.namespace, sources)
            if ref.namespace in existing:
                # An apply would leave behind what another manager owns, as after a restore.
                await self._client.patch(ref, [{"op": "replace", "path": "/spec", "value": spec}])
            else:
                await self._client.apply(assignment)
            self._metrics.count(DOWN, "assignment")

        return await _write_all((Ref.of(each), write(each)) for each in assignments)

    async def _sync_secrets_and_prune(self, fleet: list[Member], secrets: HubSecrets) -> list[str]:
        """Copies the Secrets that assignments name, and deletes released assignments once acknowledged."""
        wanted: dict[str, dict[str, Object | None]] = {member.namespace: {} for member in fleet}
        acknowledged = {}
        for assignment in await self._cache.list(names.ASSIGNMENT):
            ref = Ref.of(assignment)
            if is_released(assignment) and is_status_current(assignment):
                acknowledged[ref] = assignment["metadata"]["uid"]
            elif ref.namespace in wanted:
                wanted[ref.namespace] |= secrets.sources(assignment)
        self._replicator.forget_all_but(set(wanted))
        self._copy_failures = await _write_all(
            (f"the Secrets in {namespace}", self._replicator.apply_all(namespace, sources))
            for namespace, sources in wanted.items()
            if self._replicator.is_due(namespace, sources)
        )
        deletions = ((ref, self._client.delete(ref, uid=uid)) for ref, uid in acknowledged.items())
        return [*secrets.failures, *self._copy_failures, *await _write_all(deletions)]


def _paused(policies: list[Object]) -> set[str]:
    return {Ref.of(each).name for each in policies if dig(each, "spec", "rollout", "paused")}


def _cause(error: Exception) -> str:
    """Leaves out the text of an unexpected error, which could contain a Secret's value."""
    is_expected = isinstance(error, ExplainedError)
    return str(error) if is_expected else f"it met an unexpected {type(error).__name__}; see its log"


async def _write_all(work: Iterable[tuple[object, Awaitable[None]]]) -> list[str]:
    """Runs the writes with bounded concurrency, and returns the failures."""
    remaining, failures = iter(work), []

    async def worker() -> None:
        for what, write in remaining:
            try:
                await write
            except KubeError as error:
                failures.append(shorten(f"cannot write {what}: {error}"))

    await asyncio.gather(*(worker() for _ in range(CONCURRENT_WRITES)))
    return sorted(failures)


def trim(scope: Scope, obj: Object) -> Object:
    """Cuts a watched object down to what the controller decides on, so that a large fleet fits in RAM."""
    if scope.kind == names.ASSIGNMENT:
        return trim_assignment(obj)
    if scope.kind == names.CLUSTER:
        return _trim_metadata(obj) | {"status": _shortened(obj.get("status", {}))}
    return obj


def trim_assignment(assignment: Object) -> Object:
    spec = omit(assignment["spec"], "settings", "applications")
    # Interned, since every cluster has the same items.
    spec["ids"] = {sys.intern(item): sys.intern(id_) for item, id_ in spec.get("ids", {}).items()}
    status = assignment.get("status", {})
    notable = [_shortened(item) for item in notable_items(status.get("items", []))]
    return _trim_metadata(assignment) | {"spec": spec, "status": _shortened(status) | {"items": notable}}


def _trim_metadata(obj: Object) -> Object:
    metadata = pick(obj["metadata"], "name", "namespace", "uid", "resourceVersion", "generation", "labels")
    return obj | {"metadata": metadata}


def _shortened(block: Object) -> Object:
    return {key: shorten(value) if isinstance(value, str) else value for key, value in block.items()}
