"""What release 1.3.4 of the Go manager needs and understands."""

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.module import refs

CLIENT_CA = refs.istio_secret(names.client_ca_secret(names.KYMA_SECRET))
SERVER_SECRET = refs.istio_secret(names.KYMA_SECRET)
GATEWAY_ROLE = kinds.CLUSTER_ROLE.named(f"{names.GATEWAY}-role")
# Its gateway has this rule in that ClusterRole, and ours has it in a Role.
SECRETS_RULE = {"apiGroups": [""], "resources": ["secrets"], "verbs": ["get"]}

FIELDS = {
    "domainName",
    "networkPoliciesEnabled",
    "appGateway.proxyTimeout",
    "appGateway.requestTimeout",
    "appGateway.logLevel",
    "appConnValidator.logLevel",
    "appConnValidator.logFormat",
}
