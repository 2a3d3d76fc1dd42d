"""The first step: the inventory, the finalizer and access to istio-system. It runs no helm."""

from application_connector.api import names
from application_connector.controller.steps.step import Outcome, StepContext
from application_connector.engine.changeset import Action, ChangeSet, ChangeSetEntry
from application_connector.errors import ExplainedError
from application_connector.kube import kinds
from application_connector.kube.client import Client
from application_connector.kube.objects import Object, Ref, is_terminating
from application_connector.module import refs
from application_connector.module.observed import Observed
from application_connector.module.served import has_our_finalizer

# istio-system may not have existed when the manifest was applied, so the operator makes this binding itself.
_BINDING = refs.ISTIO_ACCESS.new(
    names.OWNER_LABELS,
    roleRef={
        "apiGroup": kinds.CLUSTER_ROLE.group,
        "kind": kinds.CLUSTER_ROLE.name,
        "name": names.ISTIO_ACCESS,
    },
    subjects=[{"kind": kinds.SERVICE_ACCOUNT.name, "name": names.MANAGER, "namespace": names.NAMESPACE}],
)
_PROPAGATION_SECONDS = 10


async def bootstrap(context: StepContext, observed: Observed, outcome: Outcome) -> None:
    resource = observed.resource
    if observed.is_binding_missing:
        # Should this step fail, the next pass reads what it can, runs the other steps and reports.
        context.reader.requires_binding, outcome.defers_status = False, True
    if not is_terminating(resource):
        # Saved first, since a takeover can only be told from a fresh install before we change anything.
        outcome.changes += await context.store.apply(observed.inventory)
    if not has_our_finalizer(resource):
        outcome.changes += await _add_finalizer(context.client, resource)
        outcome.defers_status = True
    if observed.needs_binding and observed.facts.has_istio_namespace is True:
        outcome.changes += await _bind_in_istio_system(context)
    context.reader.requires_binding = not outcome.changes.unfinished


async def _add_finalizer(client: Client, resource: Object) -> ChangeSet:
    ref, metadata, path = Ref.of(resource), resource["metadata"], "/metadata/finalizers"
    patched = await client.patch(
        ref,
        [
            {"op": "test", "path": "/metadata/uid", "value": metadata["uid"]},
            {"op": "test", "path": path, "value": metadata.get("finalizers")},
            {"op": "add", "path": path, "value": [*metadata.get("finalizers", []), names.FINALIZER]},
        ],
    )
    if not has_our_finalizer(patched):
        raise ExplainedError(f"A webhook removes our finalizer from {ref}; make it leave {names.FINALIZER}.")
    return ChangeSet((ChangeSetEntry(ref, Action.UPDATED, result=patched),))


async def _bind_in_istio_system(context: StepContext) -> ChangeSet:
    # Without the manifest's ClusterRole we run from somebody's own kubeconfig, with that person's rights.
    if await context.reader.cluster.get(refs.ISTIO_ACCESS_ROLE) is None:
        return ChangeSet()
    changes = await context.resources.apply_all([_BINDING])
    if any(entry.result for entry in changes):
        context.client.expect_access(names.ISTIO_NAMESPACE, _PROPAGATION_SECONDS)
        # One request waits for the binding to take effect, so that the next ones need not.
        await context.client.get(refs.SERVED_SECRET)
    return changes
