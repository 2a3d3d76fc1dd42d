"""Reads all that `plan_tls` goes by."""

from contextlib import suppress

from application_connector.api import names
from application_connector.api.spec import Spec
from application_connector.controller.reads.facts import read_live
from application_connector.engine.resource_manager import Read
from application_connector.kube.client import Reader
from application_connector.kube.errors import KubeError
from application_connector.kube.objects import Object, Ref, selector
from application_connector.module import refs
from application_connector.module.facts import Facts, Unknown, known_objects
from application_connector.module.inventory import PersistedState
from application_connector.module.tls.inputs import tls_refs
from application_connector.module.tls.issuance import is_issuing


async def read_tls(
    spec: Spec, facts: Facts, state: PersistedState, reader: Reader, read: Read
) -> dict[Ref, Object | Unknown | None]:
    live = await read_live(read, tls_refs(spec, facts, state), facts)
    if any(map(is_issuing, known_objects(live).values())):
        # CertificateRequests only say why issuing takes long, so a failed read is ignored.
        # cert-manager gives them their Certificate's labels.
        with suppress(KubeError):
            ours = selector(names.OWNER_LABELS)
            requests = await reader.list(refs.CERTIFICATE_REQUEST, names.ISTIO_NAMESPACE, labels=ours)
            live |= {Ref.of(each): each for each in requests}
    return live
