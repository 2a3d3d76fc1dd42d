"""Accounts and RBAC: what each process requests, and nothing more. No I/O."""

from application_connector.api import names as module
from application_connector.fleet import names
from application_connector.kube import kinds
from application_connector.kube.objects import Kind, Object, Ref
from application_connector.module import refs

CONTROLLER_ACCOUNT = kinds.SERVICE_ACCOUNT.named(names.HUB_CONTROLLER, names.HUB_NAMESPACE)
SYNCER_ACCOUNT = kinds.SERVICE_ACCOUNT.named(names.SYNCER, names.SYNC_NAMESPACE)
_SECRET_WRITER = f"{names.HUB_CONTROLLER}-copies"
_WATCH = "list watch"


def controller_access() -> list[Object]:
    cluster_wide = [
        _rule(names.CLUSTER, _WATCH),
        _rule(names.ASSIGNMENT, f"{_WATCH} create patch delete"),
        _rule(kinds.LEASE, _WATCH, name=names.HEARTBEAT),
        _rule(kinds.NAMESPACE, "get", name=names.HUB_NAMESPACE),
        _rule(kinds.CRD, "get", name=names.POLICY.crd_name),
    ]
    own_namespace = [
        _rule(names.POLICY, f"{_WATCH} patch"),
        _rule(names.POLICY, "update", subresource="status"),
        _rule(kinds.SECRET, f"{_WATCH} patch"),  # To date their values.
        *_leader_election(names.HUB_LEASE),
    ]
    return [
        CONTROLLER_ACCOUNT.new(),
        *_grant(CONTROLLER_ACCOUNT, names.HUB_CONTROLLER, "", cluster_wide),
        *_grant(CONTROLLER_ACCOUNT, names.HUB_CONTROLLER, names.HUB_NAMESPACE, own_namespace),
    ]


def member_access(cluster: str) -> list[Object]:
    """On the hub: what one cluster may do, and the controller's right to put Secrets where it reads them."""
    account = names.syncer_account(cluster)
    own_cluster = [
        _rule(names.CLUSTER, _WATCH, name=cluster),
        _rule(names.CLUSTER, "update", name=cluster, subresource="status"),
    ]
    own_namespace = [
        _rule(names.ASSIGNMENT, _WATCH),
        _rule(names.ASSIGNMENT, "update", subresource="status"),
        _rule(kinds.SECRET, _WATCH),
        _rule(kinds.LEASE, "patch", name=names.HEARTBEAT),
        _rule(kinds.SERVICE_ACCOUNT, "create", name=account.name, subresource="token"),
    ]
    manage = [_rule(kinds.SECRET, "list create patch delete")]
    return [
        *_grant(CONTROLLER_ACCOUNT, _SECRET_WRITER, account.namespace, manage),
        *_grant(account, account.namespace, "", own_cluster),
        *_grant(account, names.SYNCER, account.namespace, own_namespace),
    ]


def syncer_access() -> list[Object]:
    """The syncer's ServiceAccount and RBAC in its own cluster."""
    manage = f"get {_WATCH} create update patch delete"
    cluster_wide = [_rule(refs.APPLICATION, manage), _rule(kinds.NAMESPACE, "get", name=names.IDENTITY.name)]
    module_namespace = [_rule(refs.CONNECTOR, f"{_WATCH} patch"), _rule(kinds.SECRET, manage)]
    own_namespace = [
        _rule(kinds.CONFIG_MAP, "get list create patch delete"),
        _rule(kinds.SECRET, f"{_WATCH} create patch delete"),
        _rule(kinds.SECRET, "get update", name=names.ENROLMENT.name),
        *_leader_election(names.SYNC_LEASE),
    ]
    return [
        SYNCER_ACCOUNT.new(),
        *_grant(SYNCER_ACCOUNT, names.SYNCER, "", cluster_wide),
        *_grant(SYNCER_ACCOUNT, names.SYNCER, module.NAMESPACE, module_namespace),
        *_grant(SYNCER_ACCOUNT, names.SYNCER, names.SYNC_NAMESPACE, own_namespace),
    ]


def _leader_election(lease: Ref) -> list[Object]:
    # RBAC cannot limit `create` to a name.
    return [_rule(kinds.LEASE, "create"), _rule(kinds.LEASE, "get update patch", name=lease.name)]


def _rule(kind: Kind, verbs: str, *, name: str = "", subresource: str = "") -> Object:
    resource = f"{kind.plural}/{subresource}" if subresource else kind.plural
    rule = {"apiGroups": [kind.group], "resources": [resource], "verbs": verbs.split()}
    return rule | ({"resourceNames": [name]} if name else {})


def _grant(account: Ref, name: str, namespace: str, rules: list[Object]) -> list[Object]:
    """A role and its binding; across the cluster if there is no namespace."""
    role = kinds.ROLE if namespace else kinds.CLUSTER_ROLE
    binding = kinds.ROLE_BINDING if namespace else kinds.CLUSTER_ROLE_BINDING
    return [
        role.named(name, namespace).new(rules=rules),
        binding.named(name, namespace).new(
            roleRef={"apiGroup": role.group, "kind": role.name, "name": name},
            subjects=[{"kind": account.kind.name, "name": account.name, "namespace": account.namespace}],
        ),
    ]
