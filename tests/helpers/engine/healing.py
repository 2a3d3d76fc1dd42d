import json

from application_connector.engine.apply import substance


def essence(obj):
    """Less what the server or a controller chooses anew for a new object."""
    if obj is None:
        return None
    obj = json.loads(json.dumps(substance(obj)))
    obj["metadata"].get("annotations", {}).pop("deployment.kubernetes.io/revision", None)
    for chosen in ("clusterIP", "clusterIPs", "replicas"):
        obj.get("spec", {}).pop(chosen, None)
    return obj


def kubectl_on(cluster, verb, ref, *arguments):
    kind = f"{ref.kind.plural}.{ref.kind.version}.{ref.kind.group}"
    return cluster.kubectl(verb, kind, ref.name, f"--namespace={ref.namespace}", *arguments)


def repairs(module):
    return [event["message"] for event in module.events("DriftRepaired")]
