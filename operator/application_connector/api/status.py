"""The status of an ApplicationConnector.

States and reasons are plain strings, so that a status from an earlier or later release still loads.
"""

from datetime import datetime
from typing import Literal

from pydantic import Field

from application_connector.api.model import Model


class StatusCondition(Model):
    type: str
    """What the condition is about."""
    status: Literal["True", "False", "Unknown"]
    """Whether it holds."""
    reason: str
    """Why, in one word. The troubleshooting guide has a section for each."""
    message: str
    """Why, in a sentence, with what to do."""
    last_transition_time: datetime
    """When `status` last changed."""
    observed_generation: int | None = None
    """The generation of the spec that was judged."""


class TLSStatus(Model):
    secret_name: str
    """The Secret in istio-system that the Istio Gateway serves."""
    source: str | None = None
    """Where its certificate comes from: Secret, CertManager, Gardener or Kyma."""
    not_after: datetime | None = None
    """When that certificate expires."""


class Component(Model):
    name: str
    """The Deployment in kyma-system."""
    image: str
    """The image that it should run."""
    ready: int
    """How many pods are ready."""
    desired: int
    """How many pods there should be."""
    updated: int | None = None
    """How many of the ready pods have the current image and settings. The others are older."""


class ClientCounts(Model):
    active: int = 0
    """How many get in."""
    expiring: int = 0
    """How many of those expire soon."""
    pending: int = 0
    """How many wait to be trusted."""
    expired: int = 0
    """How many have expired."""
    revoked: int = 0
    """How many are revoked."""
    invalid: int = 0
    """How many can never be trusted as they are."""


class ApplicationProblem(Model):
    application: str
    """The Application's name."""
    reason: str
    """What is wrong, in one word. The troubleshooting guide has a section for each."""
    severity: str
    """Error if calls or events fail or go astray, or Warning if they still get through."""
    field: str
    """Where it is in the Application."""
    message: str
    """The cause, and what to do."""


class ApplicationsStatus(Model):
    total: int
    """How many Applications there are."""
    failing: int
    """How many have a problem whose severity is Error."""
    problems: list[ApplicationProblem]
    """Up to 3 problems of each Application and 30 in all. Failing Applications come first."""
    omitted: int | None = None
    """How many more problems there are. `application-connector diagnose` lists them all."""


class Revision(Model):
    revision: str
    """A digest of the rendered objects."""
    generation: int
    """The generation of the spec that last gave this revision."""
    version: str
    """The operator's version."""
    applied_at: datetime
    """When it last became the current revision."""
    outcome: str
    """The state that its rollout has reached. Once that is Ready, it stays so."""
    reason: str
    """The reason of the condition Ready in that state."""


class Status(Model):
    state: str
    """Ready, Processing, Warning, Error or Deleting."""
    served: str
    """"True" on the one resource that the operator serves, "False" on any other."""
    description: str | None = None
    """One sentence: what is wrong and what to do."""
    observed_generation: int | None = None
    """The generation of the spec that this status describes. It is 0 until an operator has reported."""
    version: str | None = None
    """The operator's version."""
    domain_name: str | None = None
    """The domain in use. During a move it is the old one."""
    gateway_url: str | None = Field(default=None, alias="gatewayURL")
    """Where external systems send their events."""
    catalog_url: str | None = Field(default=None, alias="catalogURL")
    """Where the catalog is served inside the cluster, while it is enabled."""
    tls: TLSStatus | None = None
    """The server certificate in use."""
    components: list[Component] | None = None
    """The workloads."""
    history: list[Revision] | None = None
    """The last five distinct revisions, newest first."""
    last_handled_reconcile_now: str | None = None
    """The last value of the annotation application-connector.kyma-project.io/reconcile-now acted on."""
    conditions: list[StatusCondition] | None = None
    """The state in detail."""
    clients: ClientCounts | None = None
    """The ApplicationClients by their state, if there are any."""
    ingress_address: str | None = None
    """The IP address or host name of Istio's ingress gateway, at which `gateway.<domain>` must point."""
    applications: ApplicationsStatus | None = None
    """The health of the Applications. It has no effect on `state`."""
    additional_hosts: list[str] | None = None
    """The hosts that are served beside that of `gatewayURL`."""
