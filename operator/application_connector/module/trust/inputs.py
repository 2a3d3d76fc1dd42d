"""The objects that the rules of client trust need."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from application_connector.kube.objects import Object
from application_connector.module.facts import Facts, Unknown
from application_connector.module.trust.revocation import Expiries


@dataclass(frozen=True)
class TrustInput:
    credential: str
    """The server's Secret, by whose name Istio finds a client CA when there is no bundle."""
    secret_names: tuple[str, ...]
    secrets: Mapping[str, Object | Unknown | None]
    clients: list[Object] | Unknown
    applications: Mapping[str, Object] | Unknown
    is_recorded: bool
    """The inventory lists the bundle, so it stays in use."""
    may_admit: bool
    """False while the spec is suspended or invalid. Trust then only ends or follows its sources."""
    facts: Facts
    bundle: Object | Unknown | None = None
    gateway: Object | Unknown | None = None
    virtual_service: Object | Unknown | None = None
    deleted: Expiries = field(default_factory=dict)
    revoked: Expiries = field(default_factory=dict)

    @property
    def wants_bundle(self) -> bool:
        return (
            self.is_recorded
            or bool(self.secret_names)
            or (isinstance(self.clients, list) and bool(self.clients))
        )
