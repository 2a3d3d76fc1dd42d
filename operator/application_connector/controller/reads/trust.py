"""Reads all that the rules of client trust go by."""

from dataclasses import replace

from application_connector.api import names
from application_connector.api.spec import Spec
from application_connector.controller.reads.facts import list_applications, or_unknown, read_live
from application_connector.engine.resource_manager import Read
from application_connector.kube.client import Reader
from application_connector.kube.objects import by_name
from application_connector.module import refs
from application_connector.module.facts import Facts, Unknown
from application_connector.module.inventory import Inventory
from application_connector.module.tls.inputs import credential_name
from application_connector.module.tls.source import last_served
from application_connector.module.trust.plan import TrustInput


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
        await or_unknown(list_applications(reader)) if isinstance(clients, list) and clients else []
    )
    inputs = TrustInput(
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
    bundle = await read_live(read, [refs.TRUST_BUNDLE] if inputs.wants_bundle else [], facts)
    return replace(
        inputs, bundle=bundle.get(refs.TRUST_BUNDLE), gateway=gateway, virtual_service=virtual_service
    )
