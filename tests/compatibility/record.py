"""Writes the samples of the latest release by running it: `pytest tests/compatibility/record.py`.

Run it only to pin something more. Keys, tokens and UIDs come from a sandbox that is gone afterwards.
"""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.kube.objects import Kind, Ref
from tests.compatibility import samples
from tests.compatibility.scenes import install_dependencies, metrics_of, run, run_every_process
from tests.harness.clients import YEAR, new_ca, new_client, wait_for_state
from tests.harness.go_manager import install_go_release
from tests.harness.released import LATEST
from tests.harness.waiting import eventually
from tests.helpers.commands.backup.scene import ENV, store_applications

FLEET_GROUP = "fleet.applicationconnector.kyma-project.io"
TIME = "2026-01-01T00:00:00Z"
SOURCES = {
    "SECRET": {"secretKeyRef": {"name": "proxy", "key": "url", "optional": True}},
    "CONFIG": {"configMapKeyRef": {"name": "proxy", "key": "hosts", "optional": True}},
    "POD": {"fieldRef": {"fieldPath": "metadata.name"}},
    "MEMORY": {"resourceFieldRef": {"resource": "limits.memory", "divisor": "1Mi"}},
}
WORKLOAD = {
    "image": "example.com/workload:1",
    "resources": {
        "requests": {"cpu": "100m", "memory": "64Mi", "ephemeral-storage": "1Gi"},
        "limits": {"cpu": 1, "memory": "1Gi", "ephemeral-storage": "2Gi"},
    },
    "nodeSelector": {"pool": "integration"},
    "tolerations": [
        {"key": "pool", "operator": "Equal", "value": "a", "effect": "NoExecute", "tolerationSeconds": 30}
    ],
    "podLabels": {"team": "sales"},
    "podAnnotations": {"example.com/note": "hello"},
    "env": [{"name": "PLAIN", "value": "1"}, *({"name": k, "valueFrom": v} for k, v in SOURCES.items())],
}
PROXY = WORKLOAD | {
    "logLevel": "warn",
    "autoscaling": {"minReplicas": 1, "maxReplicas": 3, "targetCPUUtilization": 70},
}
FULL_SPEC = {
    "domainName": "example.com",
    "tls": {
        "issuerRef": {"name": "ours", "kind": "Issuer", "group": "cert.gardener.cloud", "namespace": "a"},
        "minVersion": "1.3",
    },
    "additionalDomains": ["example.org"],
    "clientTrust": {"secretNames": ["corporate-ca"]},
    "rollout": {"onFailure": "Rollback", "paused": False},
    "networkPoliciesEnabled": True,
    "deletionPolicy": "Keep",
    "suspend": False,
    "images": {"registry": "mirror.example.com/kyma", "pullSecrets": ["regcred"]},
    "appGateway": PROXY
    | {
        "proxyTimeout": "2m",
        "requestTimeout": "0s",
        "cacheTTL": "30s",
        "trustedCAs": {"configMapName": "cas", "key": "all.pem"},
    },
    "appConnValidator": PROXY
    | {"logFormat": "text", "eventingPublisherHost": "publisher.events:8080", "ingressOnly": True},
    "runtimeAgent": WORKLOAD
    | {
        "controllerSyncPeriod": "1m",
        "minimalConfigSyncTime": "20s",
        "certValidityRenewalThreshold": "0.5",
        "skipCompassTLSVerify": False,
    },
    "catalog": {"enabled": True},
    "patches": [
        {
            "target": {"kind": "Deployment", "name": names.GATEWAY},
            "operations": [
                {"op": "add", "path": "/spec/revisionHistoryLimit", "value": 3},
                {"op": "copy", "from": "/spec/revisionHistoryLimit", "path": "/spec/minReadySeconds"},
            ],
        }
    ],
}


class _Dumper(yaml.SafeDumper):
    """Writes text of several lines as a block."""

    def represent_scalar(self, tag, value, style=None):
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def save(name, content, *, compact=False):
    text = yaml.dump(
        content, Dumper=_Dumper, sort_keys=False, width=110, default_flow_style=None if compact else False
    )
    heading = f"# From release {LATEST}, by tests/compatibility/record.py. Do not edit.\n"
    (samples.folder_of(LATEST) / f"{name}.yaml").write_text(heading + text)


def portable(obj):
    """Without the metadata that the server assigns."""
    kept = ("name", "namespace", "labels", "annotations", "finalizers")
    return obj | {"metadata": {key: value for key, value in obj["metadata"].items() if key in kept}}


def filled(schema):
    """A value with every field of a schema, for the kinds that the operator defines and others write."""
    if "properties" in schema:
        return {key: filled(field) for key, field in schema["properties"].items()}
    if "additionalProperties" in schema:
        return {"key": filled(schema["additionalProperties"])}
    if "items" in schema:
        return [filled(schema["items"])]
    if "enum" in schema:
        return schema["enum"][0]
    return (
        TIME if schema.get("format") == "date-time" else {"string": "text", "boolean": True}[schema["type"]]
    )


@pytest.fixture
def cluster(released_cluster):
    return released_cluster


def test_record_the_listings(release):
    script = Path(__file__).with_name("listings.py")
    for name, listing in json.loads(
        subprocess.check_output([sys.executable, script], env=release.env)
    ).items():
        save(name, listing, compact=name == "commands")


def test_record_an_installation(release, cluster, operator, connector):
    install_dependencies(cluster)
    connector.create()
    operator.start(env=release.env)
    connector.wait_until_settled()
    save("inventory-default", portable(cluster[samples.INVENTORY]))

    cluster.install_gardener()
    cluster.configure_agent()
    ca = new_ca().certificate_pem
    cluster.secret("corporate-ca", cacert=ca)
    cluster.apply(kinds.CONFIG_MAP.named("cas", names.NAMESPACE).new(data={"all.pem": ca}))
    connector.set_spec(**FULL_SPEC)
    connector.reconcile_now()
    connector.wait_until_settled()
    objects = [connector.get()]
    for ref in (samples.ERP, samples.COMPASS_CONNECTION.kind.named("sample")):
        crd = cluster[kinds.CRD.named(ref.kind.crd_name)]
        schema = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]
        objects.append(cluster.apply(ref.new(spec=filled(schema["spec"]), status=filled(schema["status"]))))
    save("module-objects", list(map(portable, objects)), compact=True)


def test_record_a_takeover(release, cluster, operator, connector):
    install_dependencies(cluster)
    cluster.tls_secret(names.KYMA_SECRET)
    install_go_release(cluster, "1.3.4")
    cluster.configure_agent()
    cluster.kubectl("-n", names.NAMESPACE, "set", "env", f"deployment/{names.GATEWAY}", "NO_PROXY=.svc")
    operator.start(env=release.env)
    connector.wait_until_settled()
    save("inventory-takeover", portable(cluster[samples.INVENTORY]))


def test_record_a_fleet_and_the_metrics(release, cluster, bare_fleet, bare_catalog):
    processes = run_every_process(bare_fleet, bare_catalog, release.env)
    save("metrics", {name: metrics_of(process) for name, process in processes.items()}, compact=True)
    save("enrolment", portable(cluster[samples.ENROLMENT]))
    state = (samples.ACCEPTED, samples.MADE, samples.VALUE, samples.LINK)
    save("syncer-state", [portable(cluster[ref]) for ref in state])
    ours = [Kind(FLEET_GROUP, f"Connector{each}", "v1alpha1") for each in ("Cluster", "Policy", "Assignment")]
    save("fleet-objects", [portable(obj) for kind in ours for obj in cluster.list(kind)], compact=True)


def test_record_revisions_clients_and_backups(release, cluster, operator, connector):
    install_dependencies(cluster)
    connector.create(rollout={"onFailure": "Rollback"})
    operator.start(env=release.env)
    connector.wait_until_settled()
    store_applications(cluster)
    clients = {name: new_client(name=name, lifetime=100 * YEAR)[0] for name in samples.CLIENTS}
    for client in clients.values():
        wait_for_state(cluster, cluster.apply(client), "Active")
    for name in ("revoked", "revoked-and-deleted"):
        wait_for_state(cluster, cluster.patch(Ref.of(clients[name]), {"spec": {"revoked": True}}), "Revoked")
    for name in ("deleted", "revoked-and-deleted"):
        cluster.delete(Ref.of(clients[name]))
    eventually(lambda: len(samples.memory_of(cluster[samples.INVENTORY])["deletedClients"]) == 2)
    # The deleted ones as git still has them.
    save("clients", [portable(cluster.get(Ref.of(each)) or each) for each in clients.values()])
    connector.set_spec(appGateway={"logLevel": "debug"})
    connector.wait_until_settled()
    full, without_secrets = samples.backups_of(LATEST)
    run("backup", "--output", full, on=cluster, env=ENV | release.env)
    run("backup", "--output", without_secrets, "--no-secrets", on=cluster, env=release.env)

    connector.set_spec(appGateway={"image": "registry.invalid/gateway:broken"})
    connector.wait_for("Error", "RolledBack")
    connector.wait_for_condition("GatewayReady", True)
    revisions = cluster.list(kinds.CONTROLLER_REVISION, names.NAMESPACE)
    save("revisions", [portable(each) for each in revisions])
    save("inventory-in-use", portable(cluster[samples.INVENTORY]))
