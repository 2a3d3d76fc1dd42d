"""Release 2.0.0's dashboard extension. It has another name than today's, and `kubectl apply` leaves it."""

import logging

from application_connector.api import names
from application_connector.engine.apply import delete
from application_connector.engine.ownership import Owner
from application_connector.kube import kinds
from application_connector.kube.client import Client
from application_connector.kube.errors import KubeError
from application_connector.module import refs

logger = logging.getLogger(__name__)

OLD_EXTENSION = kinds.CONFIG_MAP.named(refs.CONNECTOR.crd_name, names.NAMESPACE)
# The Go manager's name, so that applying our manifest replaces its extension.
EXTENSION = kinds.CONFIG_MAP.named(f"{names.MODULE}-{refs.CONNECTOR.crd_name}", names.NAMESPACE)
MANIFEST_OWNER = Owner(names.FIELD_MANAGER, names.MANIFEST_LABELS)


async def remove_old_extension(client: Client) -> bool:
    """False if it has to be tried again. Without its successor, the manifest still declares it."""
    try:
        old = await client.get(OLD_EXTENSION)
        if old and MANIFEST_OWNER.owns(old) and await client.get(EXTENSION):
            await delete(client, old, MANIFEST_OWNER)
            logger.info("Deleted %s", OLD_EXTENSION)
    except KubeError as error:
        logger.info("Cannot look for %s or delete it: %s", OLD_EXTENSION, error)
        return False
    return True
