"""What a hub may do to a cluster. Each check returns the reason for a refusal, or None. No I/O."""

from collections.abc import Iterable

from application_connector.api import names as module
from application_connector.fleet import names
from application_connector.fleet.items import NEVER_SYNCED

# None of these runs code or diverts traffic.
ALLOWED_BY_DEFAULT = (
    "appGateway.proxyTimeout",
    "appGateway.requestTimeout",
    "appGateway.cacheTTL",
    "appGateway.logLevel",
    "appGateway.autoscaling",
    "appGateway.resources",
    "appConnValidator.logLevel",
    "appConnValidator.logFormat",
    "appConnValidator.autoscaling",
    "appConnValidator.resources",
    "runtimeAgent.controllerSyncPeriod",
    "runtimeAgent.minimalConfigSyncTime",
    "runtimeAgent.resources",
)
_RESERVED_SECRETS = (
    module.AGENT_CONFIGURATION_SECRET,
    module.AGENT_CERTIFICATES_SECRET,
    module.KYMA_SECRET,
    module.client_ca_secret(module.KYMA_SECRET),
)


def is_under(path: str, roots: Iterable[str]) -> bool:
    return any(f"{path}.".startswith(f"{root}.") for root in roots)


def refuse_setting(path: str, allowed: Iterable[str]) -> str | None:
    if is_under(path, NEVER_SYNCED):
        return "This setting belongs to each cluster alone."
    if is_under(path, (*ALLOWED_BY_DEFAULT, *allowed)):
        return None
    return f"This cluster does not let the hub set it; join again, adding --allow {path}."


def refuse_secret(name: str) -> str | None:
    return "The module reserves that name; choose another." if name in _RESERVED_SECRETS else None


def refuse_reference(secret: str) -> str:
    return (
        f"It names the Secret {secret}, which is neither a copy from the hub nor labelled "
        f"{names.ALLOW_LABEL}=true in this cluster; list it in the policy's secrets, or label it."
    )
