"""All that should exist for a spec in this cluster. It only reads, so `diff` and the operator share it."""

import hashlib
import json
from dataclasses import dataclass, field
from datetime import datetime

from application_connector import refs
from application_connector.api import names
from application_connector.api.patches import Target
from application_connector.api.reasons import ConditionType, Reason
from application_connector.api.spec import Spec
from application_connector.engine.resource_manager import Read
from application_connector.kube import kinds
from application_connector.kube.objects import Object, Ref, dig
from application_connector.lifecycle.adoption.handover import still_preserved
from application_connector.lifecycle.adoption.preserved_fields import PreservedByObject
from application_connector.lifecycle.conditions import Condition, failed
from application_connector.lifecycle.dependencies import find_domain, judge_istio
from application_connector.lifecycle.facts import Facts, IstioAPI, Unknown
from application_connector.lifecycle.inventory import PersistedState
from application_connector.lifecycle.tls.decision import TLSPlan
from application_connector.lifecycle.tls.planning import plan_tls
from application_connector.render.context import RenderContext
from application_connector.render.patches import aims_at, apply_patches, explain_failures
from application_connector.render.renderer import Renderer

_ISTIO_TARGETS = (
    Target(kind=refs.ISTIO_GATEWAY.name, name=names.ISTIO_GATEWAY),
    Target(kind=refs.VIRTUAL_SERVICE.name, name=names.VALIDATOR),
)
_CERTIFICATE_TARGETS = (
    Target(kind="Certificate", name=names.CERTIFICATE),
    Target(kind="Certificate", name=names.OWN_CA),
    Target(kind="Issuer", name=names.OWN_CA),
    Target(kind="Issuer", name=names.SELF_SIGNED_ISSUER),
)


@dataclass(frozen=True)
class DesiredState:
    objects: list[Object]
    held: frozenset[Ref]
    """Wanted, but to stay as they are for want of a fact."""
    context: RenderContext
    tls: TLSPlan
    conditions: list[Condition]
    unpatched: frozenset[Target] = frozenset()
    """The targets of failed patches, which stay as they are too."""
    preserved_fields: PreservedByObject = field(default_factory=dict)
    """What is kept from before the takeover, less what the spec now sets."""

    @property
    def is_gateway_unpatched(self) -> bool:
        return any(target.kind == refs.ISTIO_GATEWAY.name for target in self.unpatched)

    @property
    def inventory(self) -> frozenset[Ref]:
        """With the Secrets that issuers write for us, and never delete."""
        certificates = [obj for obj in self.tls.objects if obj["kind"] == "Certificate"]
        issued = {refs.istio_secret(obj["spec"]["secretName"]) for obj in certificates}
        return frozenset(map(Ref.of, self.objects)) | issued

    @property
    def revision(self) -> str:
        # Less the Secret, whose renewal is no new revision.
        rendered = [obj for obj in self.objects if obj["kind"] != kinds.SECRET.name]
        return hashlib.sha256(json.dumps(rendered, sort_keys=True).encode()).hexdigest()[:12]

    def stale(self, inventory: frozenset[Ref]) -> list[Ref]:
        """What may be pruned. A lost fact takes nothing down."""
        return sorted(ref for ref in inventory - self.inventory - self.held if self._may_prune(ref))

    def superseded(self, inventory: frozenset[Ref]) -> list[Ref]:
        """Another issuer's Certificate, which goes at once: the two would fight over the issued Secret."""
        if self.unpatched.intersection(_CERTIFICATE_TARGETS):
            return []
        ours = {ref for ref in self.inventory if ref.name == names.CERTIFICATE}
        return [ref for ref in inventory - ours if ours and ref.name == names.CERTIFICATE]

    def _may_prune(self, ref: Ref) -> bool:
        if ref.kind == kinds.CRD or ref.kind in refs.ISTIO_KINDS:
            return False
        if any(aims_at(target, ref) for target in self.unpatched):
            return False
        if ref.kind in refs.CERTIFICATE_KINDS or ref in refs.OWN_SECRETS:
            # A Gateway or a Certificate that stays as it is still needs the rest of its chain.
            is_needed = self.is_gateway_unpatched or self.unpatched.intersection(_CERTIFICATE_TARGETS)
            return self.tls.is_settled and not is_needed
        return ref.namespace != names.ISTIO_NAMESPACE or self.context.has_istio_namespace


async def decide_state(
    spec: Spec, facts: Facts, state: PersistedState, read: Read, renderer: Renderer, now: datetime
) -> DesiredState:
    istio = judge_istio(facts)
    found_domain, domain_finding = find_domain(spec, facts)
    # With the last known domain, all that needs one keeps running and healing.
    domain = found_domain or state.domain
    tls = await plan_tls(spec.tls, domain, facts, state, read, now)

    api, ports = facts.istio_api, facts.api_server_ports
    context = RenderContext(
        domain=domain,
        istio_version=facts.istio_version,
        has_istio_namespace=facts.has_istio_namespace is True,
        mesh_id=api.installation if istio.status and isinstance(api, IstioAPI) else state.mesh_id,
        credential_name=tls.serving.secret_name,
        agent_configured=facts.agent_configured is True,
        api_server_ports=() if isinstance(ports, Unknown) else ports,
        adopted=state.adopted,
    )
    rendered = await renderer.render(spec, context)

    held = set()
    if isinstance(facts.agent_configured, Unknown) or (
        facts.agent_configured and domain is None and dig(await read(refs.RUNTIME_AGENT), "spec", "replicas")
    ):
        held.add(refs.RUNTIME_AGENT)
    if isinstance(ports, Unknown) and spec.network_policies_enabled:
        held.add(refs.API_SERVER_POLICY)

    patched, failures = apply_patches(spec.patches, [*tls.objects, *rendered], _awaited(context, tls))
    conditions = [istio, domain_finding, *tls.conditions]
    if failures:
        conditions.append(failed(ConditionType.READY, Reason.INVALID_SPEC, explain_failures(failures)))

    objects = [obj for obj in patched if Ref.of(obj) not in held]
    unpatched = frozenset(failure.target for failure in failures)
    preserved_fields = still_preserved(state.preserved_fields, objects)
    return DesiredState(objects, frozenset(held), context, tls, conditions, unpatched, preserved_fields)


def _awaited(context: RenderContext, tls: TLSPlan) -> list[Target]:
    """What may be absent only for want of a fact, which another finding names."""
    if not (context.domain and context.istio_version and context.has_istio_namespace):
        return [*_ISTIO_TARGETS, *_CERTIFICATE_TARGETS]
    return [] if tls.is_settled or tls.objects else list(_CERTIFICATE_TARGETS)
