from application_connector.fleet import names
from application_connector.fleet.setup import membership
from application_connector.kube import kinds
from application_connector.kube.credentials import Credentials
from application_connector.kube.objects import Ref
from tests.harness.fleet import as_admin


def join(member, name, hub_kubeconfig=None):
    hub = Credentials(hub_kubeconfig or member.fleet.hub.kubeconfig)
    return as_admin(member.cluster, lambda client: membership.join(client, hub, membership.JoinOptions(name)))


def versions(cluster):
    watched = (names.CLUSTER, kinds.NAMESPACE, kinds.SECRET, kinds.ROLE_BINDING, kinds.CLUSTER_ROLE)
    return {Ref.of(obj): obj["metadata"]["resourceVersion"] for kind in watched for obj in cluster.list(kind)}


def image_of(cluster, ref):
    return cluster[ref]["spec"]["template"]["spec"]["containers"][0]["image"]
