"""The names of the fleet's kinds, objects, labels and annotations."""

from application_connector.kube import kinds
from application_connector.kube.objects import Kind, Object, Ref, dig

GROUP = "fleet.applicationconnector.kyma-project.io"
VERSION = "v1alpha1"
FIELD_MANAGER = "application-connector-fleet"

CLUSTER = Kind(GROUP, "ConnectorCluster", VERSION)
POLICY = Kind(GROUP, "ConnectorPolicy", VERSION)
ASSIGNMENT = Kind(GROUP, "ConnectorAssignment", VERSION)

# On the hub.
HUB_NAMESPACE = "connector-fleet"
CLUSTER_NAMESPACE_PREFIX = "connector-cluster-"
HUB_CONTROLLER = "connector-fleet-hub"
HUB_LEASE = kinds.LEASE.named(HUB_CONTROLLER, HUB_NAMESPACE)
# Lets the controller see a policy's deletion, so that it never has to infer one from an absence.
POLICY_FINALIZER = f"{GROUP}/release"
HEARTBEAT = "connector-heartbeat"

# In each cluster; SYNCER also names its account on the hub.
SYNC_NAMESPACE = "connector-fleet-sync"
SYNCER = "connector-fleet-sync"
SYNC_LEASE = kinds.LEASE.named(SYNCER, SYNC_NAMESPACE)
ENROLMENT = kinds.SECRET.named("hub", SYNC_NAMESPACE)
LINK_STATE = kinds.CONFIG_MAP.named("link", SYNC_NAMESPACE)  # Holds any problem with reaching the hub.
# The UID of this namespace identifies the cluster.
IDENTITY = kinds.NAMESPACE.named("kube-system")

KEEP_LOCAL_ANNOTATION = f"{GROUP}/keep-local"
# On a copy that the hub controller or the syncer made.
SYNCED_LABEL = f"{GROUP}/synced"
SYNCED = {SYNCED_LABEL: "true"}
# On a cluster's own Secret that synced Applications may name.
ALLOW_LABEL = f"{GROUP}/allow"
# On a Secret of the hub: when its data last changed, and a digest of that data. Copies get only the date.
VALUE_SINCE_ANNOTATION = f"{GROUP}/value-since"
VALUE_DIGEST_ANNOTATION = f"{GROUP}/value-digest"


def cluster_namespace(cluster: str) -> str:
    return CLUSTER_NAMESPACE_PREFIX + cluster


def heartbeat(cluster: str) -> Ref:
    return kinds.LEASE.named(HEARTBEAT, cluster_namespace(cluster))


def syncer_account(cluster: str) -> Ref:
    return kinds.SERVICE_ACCOUNT.named(SYNCER, cluster_namespace(cluster))


def has_label(obj: Object | None, label: str) -> bool:
    return bool(dig(obj, "metadata", "labels", label) == "true")


def is_kept_local(obj: Object) -> bool:
    return bool(dig(obj, "metadata", "annotations", KEEP_LOCAL_ANNOTATION) == "true")
