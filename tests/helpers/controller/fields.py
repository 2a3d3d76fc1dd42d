import json

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.module import refs

POLICY = kinds.NETWORK_POLICY.named("kyma-project.io--acm-validator-allow-to-eventing", names.NAMESPACE)
CERTIFICATE = refs.CERT_MANAGER_CERTIFICATE.named(names.CERTIFICATE, names.ISTIO_NAMESPACE)
FROM_SECRET = {"name": "HTTPS_PROXY", "valueFrom": {"secretKeyRef": {"name": "proxy", "key": "url"}}}


def kubectl_apply(connector, **spec):
    connector.cluster.kubectl("apply", "-f-", stdin=json.dumps(connector.ref.new(spec=spec)))


def patch(ref, path, value, op="add"):
    target = {"kind": ref.kind.name, "name": ref.name}
    return {"target": target, "operations": [{"op": op, "path": path, "value": value}]}
