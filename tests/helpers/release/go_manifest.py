"""The Go manager's own objects, as its 1.3.4 manifest installs them. Independent of our chart, on purpose."""

from application_connector.kube import kinds

NS = "kyma-system"
ACCOUNT = "application-connector-controller-manager"
DEPLOYMENT = kinds.DEPLOYMENT.named(ACCOUNT, NS)
EXTENSION = kinds.CONFIG_MAP.named("application-connector-applicationconnectors.operator.kyma-project.io", NS)


def go_manifest():
    broad = [_rule("", "secrets", "get list watch create update delete"), _rule("apps", "*", "*")]
    election = [_rule("coordination.k8s.io", "leases", "get list watch create update patch delete")]
    extension = EXTENSION.new(
        {"busola.io/extension": "resource", "busola.io/extension-version": "0.5"},
        data=dict.fromkeys(("general", "form", "list", "details"), "old"),
    )
    return [
        _crd(),
        kinds.SERVICE_ACCOUNT.named(ACCOUNT, NS).new(),
        *_grant(kinds.CLUSTER_ROLE, kinds.CLUSTER_ROLE_BINDING, "application-connector-manager", "", broad),
        *_grant(kinds.ROLE, kinds.ROLE_BINDING, "application-connector-leader-election", NS, election),
        kinds.PRIORITY_CLASS.named("application-connector-priority-class").new(value=2100000),
        extension,
        _deployment(),
    ]


def _crd():
    def block(*texts, **others):
        return {"type": "object", "properties": {name: {"type": "string"} for name in texts} | others}

    settings = block(
        "domainName",
        networkPoliciesEnabled={"type": "boolean"},
        appGateway=block("proxyTimeout", "requestTimeout", "logLevel"),
        appConnValidator=block("logLevel", "logFormat"),
    )
    entry = block("type", "status", "reason", "message", "lastTransitionTime")
    status = block("state", "served", conditions={"type": "array", "items": entry})
    version = {
        "schema": {"openAPIV3Schema": block(spec=settings, status=status)},
        "subresources": {"status": {}},
    }
    spec = {
        "group": "operator.kyma-project.io",
        "scope": "Namespaced",
        "names": {"kind": "ApplicationConnector", "plural": "applicationconnectors"},
        "versions": [{"name": "v1alpha1", "served": True, "storage": True, **version}],
    }
    return kinds.CRD.named("applicationconnectors.operator.kyma-project.io").new(spec=spec)


def _deployment():
    container = {
        "name": "manager",
        "image": "europe-docker.pkg.dev/kyma-project/prod/application-connector-manager:1.3.4",
        "command": ["/manager"],
        "args": ["--leader-elect"],
        "livenessProbe": {"httpGet": {"path": "/healthz", "port": 8081}, "initialDelaySeconds": 15},
        "readinessProbe": {"httpGet": {"path": "/readyz", "port": 8081}, "initialDelaySeconds": 5},
        "resources": {
            "requests": {"cpu": "10m", "memory": "128Mi"},
            "limits": {"cpu": "500m", "memory": "512Mi"},
        },
    }
    selector = {"control-plane": "controller-manager"}
    pod = {
        "metadata": {"labels": selector | {"app": "application-connector-manager"}},
        "spec": {
            "serviceAccountName": ACCOUNT,
            "priorityClassName": "application-connector-priority-class",
            "containers": [container],
        },
    }
    return DEPLOYMENT.new(spec={"replicas": 1, "selector": {"matchLabels": selector}, "template": pod})


def _grant(role_kind, binding_kind, stem, namespace, rules):
    role = {"apiGroup": role_kind.group, "kind": role_kind.name, "name": f"{stem}-role"}
    subject = {"kind": "ServiceAccount", "name": ACCOUNT, "namespace": NS}
    return [
        role_kind.named(role["name"], namespace).new(rules=rules),
        binding_kind.named(f"{stem}-rolebinding", namespace).new(roleRef=role, subjects=[subject]),
    ]


def _rule(group, resource, verbs):
    return {"apiGroups": [group], "resources": [resource], "verbs": verbs.split()}
