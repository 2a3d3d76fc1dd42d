"""Reads all that the rules of client trust go by."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from application_connector import refs
from application_connector.api import names
from application_connector.api.spec import Spec
from application_connector.engine.resource_manager import Read
from application_connector.kube.client import Reader
from application_connector.kube.objects import Object, by_name
from application_connector.lifecycle.facts import Facts, Unknown, or_unknown, read_live
from application_connector.lifecycle.inventory import Inventory
from application_connector.lifecycle.tls.inputs import credential_name
from application_connector.lifecycle.tls.source import last_served
from application_connector.lifecycle.trust.revocation import Expiries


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


async def observe_trust(
    spec: Spec | None, inventory: Inventory, facts: Facts, reader: Reader, read: Read
) -> TrustInput:
    """`spec` is None while it is not to be applied."""
    state, version = inventory.state, facts.istio_version
    istio = await read_live(read, refs.istio_objects(version) if version else (), facts)
    gateway, virtual_service = istio.values() or (None, None)
    credential = (
        credential_name(gateway if isinstance(gateway, dict) else None)
        or last_served(spec, state).secret_name
    )
    secret_names = tuple(spec.client_trust.secret_names) if spec else state.trusted_secrets or ()
    wanted = map(refs.istio_secret, (credential, names.client_ca_secret(credential), *secret_names))
    secrets = {ref.name: obj for ref, obj in (await read_live(read, set(wanted), facts)).items()}

    clients = await or_unknown(reader.list(refs.APPLICATION_CLIENT))
    applications = (
        await or_unknown(reader.list(refs.APPLICATION)) if isinstance(clients, list) and clients else []
    )
    given = TrustInput(
        credential,
        secret_names,
        secrets,
        clients,
        applications if isinstance(applications, Unknown) else by_name(applications),
        refs.TRUST_BUNDLE in inventory.objects,
        spec is not None,
        facts,
        deleted=state.deleted_clients or {},
        revoked=state.revoked_clients or {},
    )
    bundle = await read_live(read, [refs.TRUST_BUNDLE] if given.wants_bundle else [], facts)
    return replace(
        given, bundle=bundle.get(refs.TRUST_BUNDLE), gateway=gateway, virtual_service=virtual_service
    )
