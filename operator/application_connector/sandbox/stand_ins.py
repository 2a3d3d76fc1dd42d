"""What a Kyma cluster would bring along. The CRDs have the real names and versions, and accept any spec."""

from collections.abc import Sequence

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.kube.objects import Kind, Object

GATEWAY = Kind("networking.istio.io", "Gateway")
VIRTUAL_SERVICE = Kind("networking.istio.io", "VirtualService")
CERTIFICATE = Kind("cert-manager.io", "Certificate")
ISSUER = Kind("cert-manager.io", "Issuer")
CLUSTER_ISSUER = Kind("cert-manager.io", "ClusterIssuer")
GARDENER_CERTIFICATE = Kind("cert.gardener.cloud", "Certificate", "v1alpha1")

CONNECTOR = Kind(names.GROUP, names.KIND, names.VERSION).named(names.DEFAULT_RESOURCE, names.NAMESPACE)
KYMA_NAMESPACE = kinds.NAMESPACE.named(names.NAMESPACE)
ISTIO_NAMESPACE = kinds.NAMESPACE.named(names.ISTIO_NAMESPACE)
SHOOT_INFO = kinds.CONFIG_MAP.named("shoot-info", "kube-system")
DOMAIN = "sandbox.example.com"
ISTIO_VERSIONS = ("v1", "v1beta1")


def istio(versions: Sequence[str] = ISTIO_VERSIONS) -> list[Object]:
    return [ISTIO_NAMESPACE.new(), _crd(GATEWAY, versions), _crd(VIRTUAL_SERVICE, versions)]


def cert_manager() -> list[Object]:
    return [_crd(CERTIFICATE), _crd(ISSUER), _crd(CLUSTER_ISSUER, scope="Cluster")]


def gardener() -> list[Object]:
    return [_crd(GARDENER_CERTIFICATE)]


def shoot_info(domain: str = DOMAIN) -> list[Object]:
    return [SHOOT_INFO.new(data={"domain": domain, "shootName": "sandbox"})]


def _crd(kind: Kind, versions: Sequence[str] = (), scope: str = "Namespaced") -> Object:
    anything = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    schema = {"type": "object", "properties": {"spec": anything, "status": anything}}
    return kinds.CRD.named(kind.crd_name).new(
        spec={
            "group": kind.group,
            "names": {"kind": kind.name, "plural": kind.plural},
            "scope": scope,
            "versions": [
                {
                    "name": version,
                    "served": True,
                    "storage": position == 0,
                    "subresources": {"status": {}},
                    "schema": {"openAPIV3Schema": schema},
                }
                for position, version in enumerate(versions or [kind.version])
            ],
        }
    )
