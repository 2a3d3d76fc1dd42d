"""What a user sees of the server certificate in a cluster."""

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.module.refs import INVENTORY, istio_secret
from application_connector.pki import issuing
from application_connector.sandbox import stand_ins

HOST = f"gateway.{stand_ins.DOMAIN}"
ISSUED = istio_secret("application-connector-gateway-issued")
SERVED = istio_secret("application-connector-gateway-tls")
OWN_CA = istio_secret(names.OWN_CA)
CERTIFICATE = stand_ins.CERTIFICATE.named("application-connector-gateway", "istio-system")
GARDENERS = stand_ins.GARDENER_CERTIFICATE.named("application-connector-gateway", "istio-system")
PUBLIC_CA = "Sandbox CA"


def server(cluster):
    [gateway] = cluster.list(stand_ins.GATEWAY, names.NAMESPACE)
    [only] = gateway["spec"]["servers"]
    return only


def credential(cluster):
    return server(cluster)["tls"]["credentialName"]


def served_certificate(cluster):
    return issuing.KeyPair.from_secret_data(cluster[istio_secret(credential(cluster))]["data"]).certificate


def routed_hosts(cluster):
    [service] = cluster.list(stand_ins.VIRTUAL_SERVICE, names.NAMESPACE)
    return service["spec"]["hosts"]


def agent_environment(module):
    return {each["name"]: each.get("value", "") for each in module.container(names.RUNTIME_AGENT)["env"]}


def inventory(cluster):
    return cluster[INVENTORY]["data"]["objects"].splitlines()


def certificate_things(cluster):
    """All Certificates, Issuers and Secrets in istio-system, like `Issuer/name`."""
    wanted = (stand_ins.CERTIFICATE, stand_ins.ISSUER, stand_ins.GARDENER_CERTIFICATE, kinds.SECRET)
    found = (obj for kind in wanted for obj in cluster.list(kind, names.ISTIO_NAMESPACE))
    return {f"{obj['kind']}/{obj['metadata']['name']}" for obj in found}
