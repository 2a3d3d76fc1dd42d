"""The namespaces and Deployments of the two processes. It reads only the chart's default image."""

from application_connector import __version__, bundled
from application_connector.fleet import names
from application_connector.kube import kinds
from application_connector.kube.documents import load_documents
from application_connector.kube.objects import Object, Ref, containers

CONTROLLER = kinds.DEPLOYMENT.named(names.HUB_CONTROLLER, names.HUB_NAMESPACE)
SYNCER = kinds.DEPLOYMENT.named(names.SYNCER, names.SYNC_NAMESPACE)
_COMMANDS = {CONTROLLER: "hub", SYNCER: "sync"}
_NOBODY = 65532


def namespace(name: str) -> Object:
    return kinds.NAMESPACE.named(name).new({"pod-security.kubernetes.io/enforce": "restricted"})


def choose_image(requested: str | None, live: Object | None) -> str:
    """Without `--image`, a repeated command keeps the image that runs."""
    if requested is None and live:
        return str(containers(live)[0]["image"])
    [defaults] = load_documents((bundled.CHARTS / "manager" / "values.yaml").read_bytes())
    image: str = requested or defaults["image"]
    return image if ":" in image.rpartition("/")[2] else f"{image}:{__version__}"


def deployment(ref: Ref, image: str) -> Object:
    """It runs under the account of the same name."""
    labels = {"app.kubernetes.io/name": ref.name}
    container = {
        "name": _COMMANDS[ref],
        "image": image,
        "args": ["fleet", _COMMANDS[ref], "--leader-elect"],
        "ports": [{"name": "metrics", "containerPort": 8080}, {"name": "probes", "containerPort": 8081}],
        "startupProbe": _probe("/readyz", 2) | {"failureThreshold": 60},
        "livenessProbe": _probe("/healthz", 20),
        "readinessProbe": _probe("/readyz", 10),
        "resources": {"requests": {"cpu": "20m", "memory": "96Mi"}, "limits": {"memory": "512Mi"}},
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
        "terminationMessagePolicy": "FallbackToLogsOnError",
    }
    pod = {
        "serviceAccountName": ref.name,
        "terminationGracePeriodSeconds": 10,
        "securityContext": {
            "runAsNonRoot": True,
            "runAsUser": _NOBODY,
            "runAsGroup": _NOBODY,
            "seccompProfile": {"type": "RuntimeDefault"},
        },
        "containers": [container],
    }
    template = {"metadata": {"labels": labels | {"sidecar.istio.io/inject": "false"}}, "spec": pod}
    return ref.new(labels, spec={"selector": {"matchLabels": labels}, "template": template})


def _probe(path: str, period: int) -> Object:
    return {"httpGet": {"path": path, "port": "probes"}, "periodSeconds": period, "timeoutSeconds": 5}
