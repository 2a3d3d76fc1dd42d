"""One step of a restore, and its place in the order."""

from dataclasses import dataclass
from enum import Enum, IntEnum, StrEnum, auto

from application_connector.kube import kinds
from application_connector.kube.objects import Object, Ref, dig
from application_connector.module import refs


class Stage(IntEnum):
    """Each is finished before the next begins."""

    FOUNDATIONS = auto()
    # So that a revoked certificate is not trusted for a moment, such as through a copy of its client.
    REVOCATIONS = auto()
    DATA = auto()
    SECRETS = auto()
    # A client needs its Application, and would keep a later CA with a revocation list out of the bundle.
    CLIENTS = auto()
    # The agent exits if it finds a connection without certificates.
    CONNECTION = auto()
    # Before the resource, or the operator would assume a fresh installation and choose a certificate.
    INVENTORY = auto()
    RESOURCE = auto()
    # The operator starts the agent once this exists.
    AGENT_CONFIGURATION = auto()


class RestoreAction(StrEnum):
    CREATE = "create"
    OVERWRITE = "overwrite"
    UNCHANGED = "unchanged"
    DIFFERS = "differs"
    SKIP = "skip"


class Amendment(Enum):
    """A change to one field of a live ApplicationClient."""

    REVOKE = auto()
    REVIVE = auto()


@dataclass(frozen=True)
class Step:
    saved: Object
    live: Object | None
    action: RestoreAction
    reason: str = ""
    amendment: Amendment | None = None
    """Written in place of the saved object."""

    @property
    def ref(self) -> Ref:
        return Ref.of(self.saved)

    @property
    def writes(self) -> bool:
        return self.action in (RestoreAction.CREATE, RestoreAction.OVERWRITE)

    @property
    def is_left_undone(self) -> bool:
        return self.action in (RestoreAction.DIFFERS, RestoreAction.SKIP)

    @property
    def stage(self) -> Stage:
        if self.ref == refs.AGENT_CONFIGURATION:
            return Stage.AGENT_CONFIGURATION
        if self.ref == refs.INVENTORY:
            return Stage.INVENTORY
        if self.ref.kind == refs.APPLICATION_CLIENT:
            return Stage.REVOCATIONS if dig(self.saved, "spec", "revoked") else Stage.CLIENTS
        return _STAGES.get(self.ref.kind, Stage.DATA)


_STAGES = {
    kinds.NAMESPACE: Stage.FOUNDATIONS,
    kinds.CRD: Stage.FOUNDATIONS,
    kinds.SECRET: Stage.SECRETS,
    refs.COMPASS_CONNECTION: Stage.CONNECTION,
    refs.CONNECTOR: Stage.RESOURCE,
}
