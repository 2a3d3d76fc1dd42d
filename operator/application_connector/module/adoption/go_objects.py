"""What release 1.3.4 of the Go manager installs. All else is ours alone."""

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.kube.objects import Ref
from application_connector.module import refs
from application_connector.module.adoption.discovery import LEFTOVERS
from application_connector.module.inventory import PersistedState

_PROXIES, _AGENT = (names.GATEWAY, names.VALIDATOR), names.RUNTIME_AGENT
_POLICIES = (
    "compass-allow-from-health-check",
    "gateway-allow-from-cluster-workload",
    "gateway-allow-from-health-check",
    "gateway-allow-to-external-system",
    "module-allow-from-sidecar",
    "module-allow-metrics",
    "module-allow-to-external-system",
    "module-allow-to-sidecar",
    "module-to-api-server",
    "module-to-dns",
    "validator-allow-from-health-check",
    "validator-allow-from-istio-ingressgateway",
    "validator-allow-to-eventing",
)
_CLUSTER_SCOPED = {
    kinds.CRD: [refs.APPLICATION.crd_name, refs.COMPASS_CONNECTION.crd_name],
    kinds.PRIORITY_CLASS: [f"{name}-priority-class" for name in names.WORKLOADS],
    kinds.CLUSTER_ROLE: [_AGENT, *(f"{name}-role" for name in _PROXIES)],
    kinds.CLUSTER_ROLE_BINDING: [_AGENT, *(f"{name}-rolebinding" for name in _PROXIES)],
}
_NAMESPACED = {
    kinds.DEPLOYMENT: names.WORKLOADS,
    kinds.SERVICE_ACCOUNT: names.WORKLOADS,
    kinds.SERVICE: _PROXIES,
    kinds.AUTOSCALER: _PROXIES,
    kinds.ROLE: (_AGENT, f"{_AGENT}-client-cert-role"),
    kinds.ROLE_BINDING: (_AGENT, f"{_AGENT}-client-cert-rolebinding"),
    kinds.CONFIG_MAP: ("skr-configmap",),
    kinds.NETWORK_POLICY: tuple(f"kyma-project.io--acm-{suffix}" for suffix in _POLICIES),
}
GO_OBJECTS: frozenset[Ref] = frozenset(
    {
        *(kind.named(name) for kind, listed in _CLUSTER_SCOPED.items() for name in listed),
        *(kind.named(name, names.NAMESPACE) for kind, listed in _NAMESPACED.items() for name in listed),
        kinds.ROLE.named(f"{_AGENT}-ca-cert-role", names.ISTIO_NAMESPACE),
        kinds.ROLE_BINDING.named(f"{_AGENT}-ca-cert-rolebinding", names.ISTIO_NAMESPACE),
        *refs.istio_objects("v1beta1"),
        *LEFTOVERS,
    }
)
# Whoever has installed one of these has installed the same API, as GitOps tools do ahead of the operator.
_DATA_CRDS = frozenset(map(refs.crd_of, refs.DATA_KINDS))


def adoptable(state: PersistedState) -> frozenset[Ref]:
    """What the operator takes over though it lacks our labels, as a restored copy of the Go manager's may."""
    return _DATA_CRDS | GO_OBJECTS if state.adopted else _DATA_CRDS
