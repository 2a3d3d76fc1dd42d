"""What the operator would change on the live cluster. It draws the operator's own blueprint and plan."""

import asyncio
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from application_connector import __version__, refs
from application_connector.api import names
from application_connector.api.reasons import Reason, State
from application_connector.api.spec import Spec, parse_spec
from application_connector.engine.apply import substance
from application_connector.engine.preview import Preview, preview
from application_connector.engine.resource_manager import ResourceManager
from application_connector.errors import ExplainedError
from application_connector.kube import kinds
from application_connector.kube.client import Client
from application_connector.kube.errors import KubeError
from application_connector.kube.objects import Object, Ref, dig, is_terminating
from application_connector.lifecycle.adoption.discovery import discover_existing
from application_connector.lifecycle.adoption.preserved_fields import preserved_paths
from application_connector.lifecycle.conditions import Condition
from application_connector.lifecycle.facts import Facts, Unknown, gather_facts
from application_connector.lifecycle.inventory import PersistedState, Serving
from application_connector.lifecycle.reconcile.decide import DesiredState, decide_state
from application_connector.lifecycle.reconcile.inventory_store import InventoryStore
from application_connector.lifecycle.trust.client_ca import carry_over
from application_connector.render.helm import Helm
from application_connector.render.images import default_images_from
from application_connector.render.patches import aims_at
from application_connector.render.renderer import Renderer
from application_connector.support.resource import find_served


@dataclass(frozen=True)
class Difference:
    changes: list[Preview]
    notes: list[str]
    has_problems: bool
    """The module would not be Ready, for a reason that is among the notes or refusals."""

    @property
    def restarts(self) -> list[str]:
        """The Deployments whose running pods would be replaced."""
        return [
            each.ref.name
            for each in self.changes
            if each.ref.kind == kinds.DEPLOYMENT
            and 0
            not in (dig(each.before, "spec", "replicas", default=0), dig(each.after, "spec", "replicas"))
            and (
                each.is_recreated
                or dig(each.before, "spec", "template") != dig(each.after, "spec", "template")
            )
        ]


async def find_difference(client: Client, helm: Helm, proposed: Object | None) -> Difference:
    """For the stored resource, or for the spec of a `proposed` one in its place."""
    served = await find_served(client)
    resource = _subject(served, proposed)
    spec = parse_spec(resource.get("spec"))
    resources = ResourceManager(client, client.get, obsolete_finalizers=[names.FINALIZER])
    renderer = await _operators_renderer(client, helm)

    facts = await _known_facts(client)
    inventory = await InventoryStore(resources).load(resource)
    if inventory.state.needs_discovery:
        inventory = await discover_existing(inventory, facts, client.get, renderer)
    desired = await _final_state(client, spec, facts, inventory.state, renderer)

    changes, unread = await resources.plan(desired.objects, preserved_paths(desired.preserved_fields))
    if unread:
        raise KubeError(unread[0].detail)
    previews = [each for each in await asyncio.gather(*(preview(client, each) for each in changes)) if each]
    previews += await _secrets_to_come(client, desired)
    refused = [each.ref for each in previews if each.refusal]
    # The operator prunes nothing until all that is wanted is in place.
    stale = [] if refused else desired.stale(inventory.objects)
    for ref in {*desired.superseded(inventory.objects), *stale}:
        if live := await client.get(ref):
            previews.append(Preview(ref, substance(live), None))
    return Difference(
        changes=sorted(previews, key=lambda each: each.ref),
        notes=[*_suspected_patches(spec, refused), *_notes(resource, spec, desired)],
        has_problems=bool(refused) or any(condition.state == State.ERROR for condition in desired.conditions),
    )


def _subject(served: Object | None, proposed: Object | None) -> Object:
    if proposed is None:
        if served is None:
            raise ExplainedError(f"There is no {names.KIND} in {names.NAMESPACE}; pass one with -f.")
        return served
    name, namespace = dig(proposed, "metadata", "name"), dig(proposed, "metadata", "namespace")
    if namespace not in (None, names.NAMESPACE):
        raise ExplainedError(
            f"That {names.KIND} would not be served; set its namespace to {names.NAMESPACE}."
        )
    if served and name not in (None, Ref.of(served).name):
        raise ExplainedError(
            f"That {names.KIND} would be a duplicate; set its name to {Ref.of(served).name}."
        )
    return (served or {"metadata": {"uid": ""}}) | {"spec": proposed.get("spec")}


async def _operators_renderer(client: Client, helm: Helm) -> Renderer:
    """With the default images that the operator's own Deployment gives it."""
    manager = await client.get(kinds.DEPLOYMENT.named(names.MANAGER, names.NAMESPACE))
    containers = dig(manager, "spec", "template", "spec", "containers", default=[])
    env = {
        each["name"]: each.get("value", "") for container in containers for each in container.get("env", [])
    }
    return Renderer(helm, default_images=default_images_from(env))


async def _known_facts(client: Client) -> Facts:
    """The operator can wait for a fact. A preview that lacks one would only mislead."""
    facts = await gather_facts(client)
    for fact in vars(facts).values():
        if isinstance(fact, Unknown):
            raise KubeError(fact.cause)
    return facts


async def _final_state(
    client: Client, spec: Spec, facts: Facts, state: PersistedState, renderer: Renderer
) -> DesiredState:
    """A switch to a certificate of ours takes several passes; this is where they end."""

    async def draw(state: PersistedState) -> DesiredState:
        desired = await decide_state(spec, facts, state, client.get, renderer, datetime.now(UTC))
        for condition in desired.conditions:
            if condition.reason == Reason.READ_FAILED:
                raise KubeError(condition.message)
        return desired

    desired = await draw(state)
    is_issuing = any(obj["kind"] == "Certificate" for obj in desired.tls.objects)
    if desired.tls.is_settled or not is_issuing:
        return desired

    old, new = desired.tls.serving.secret_name, names.SERVED_SECRET
    cas = {
        name: await client.get(refs.istio_secret(name)) for name in map(names.client_ca_secret, (old, new))
    }
    first = carry_over(old, new, cas, agent_may_run=facts.agent_configured is True)
    if isinstance(first, Condition):
        return replace(desired, conditions=[*desired.conditions, first])
    final = await draw(state.model_copy(update={"serving": Serving(secret_name=new)}))
    copy = first or desired.tls.client_ca_copy
    return replace(final, tls=replace(final.tls, is_settled=True, client_ca_copy=copy))


async def _secrets_to_come(client: Client, desired: DesiredState) -> list[Preview]:
    """Those whose content nobody knows yet, and the copy of the client CA."""
    planned = set(map(Ref.of, desired.objects))
    expected = {ref for ref in desired.inventory if ref.kind == kinds.SECRET}
    if expected:
        expected.add(refs.istio_secret(names.SERVED_SECRET))
    coming = [ref.new() for ref in expected - planned if await client.get(ref) is None]
    copies = [desired.tls.client_ca_copy] if desired.tls.client_ca_copy else []
    return [Preview(Ref.of(obj), None, obj) for obj in (*coming, *copies)]


def _suspected_patches(spec: Spec, refused: list[Ref]) -> list[str]:
    return [
        f"spec.patches[{index}] changes {ref}, and may be why it would be refused."
        for ref in refused
        for index, patch in enumerate(spec.patches)
        if aims_at(patch.target, ref)
    ]


def _notes(resource: Object, spec: Spec, desired: DesiredState) -> list[str]:
    notes = [each.message for each in desired.conditions if each.state != State.READY]
    if spec.suspend:
        notes.append("Nothing of this happens while spec.suspend is true.")
    if is_terminating(resource):
        notes.append(f"The {names.KIND} is being deleted, so this holds only while the deletion is blocked.")
    if (version := dig(resource, "status", "version", default=__version__)) != __version__:
        notes.append(f"This is what release {__version__} would do; the cluster runs {version}.")
    return list(dict.fromkeys(notes))
