"""The hub's CustomResourceDefinitions, made from the models."""

from pydantic import BaseModel

from application_connector.api.openapi import Schema, crd_version, fields, structural_schema
from application_connector.api.rules import VALIDATIONS
from application_connector.api.spec import Spec
from application_connector.fleet import models, names
from application_connector.fleet.items import NEVER_SYNCED
from application_connector.kube import kinds
from application_connector.kube.objects import Kind, Object, omit

_SHORT_NAME = {
    "rule": "self.metadata.name.size() <= 63",
    "message": "the name may have 63 characters at most",
}


def fleet_crds() -> list[Object]:
    return [
        _crd(
            names.CLUSTER,
            "A cluster of the fleet. Policies select it by its labels.",
            structural_schema(models.ClusterSpec),
            models.ClusterStatus,
            {"Module": ".status.moduleState", "Version": ".status.version"},
        ),
        _crd(
            names.POLICY,
            f"Settings and Applications for the clusters that it selects. Served in {names.HUB_NAMESPACE}.",
            _policy_schema(),
            models.PolicyStatus,
            {
                "State": ".status.state",
                "Wave": ".status.gate.wave",
                "Selected": ".status.clusters.selected",
                "Ready": ".status.clusters.ready",
            },
        ),
        _crd(
            names.ASSIGNMENT,
            "One revision of a policy, frozen for one cluster.",
            structural_schema(models.AssignmentSpec),
            models.AssignmentStatus,
            {"Revision": ".spec.revision", "Applied": ".status.appliedRevision", "State": ".status.state"},
        ),
    ]


def _policy_schema() -> Schema:
    schema, settings = structural_schema(models.PolicySpec), structural_schema(Spec)
    # A default would make the hub set a field that the policy does not.
    for _, field in fields(settings, "settings"):
        field.pop("default", None)
    settings["properties"] = omit(settings["properties"], *NEVER_SYNCED)
    settings["description"] = schema["properties"]["settings"]["description"]
    schema["properties"]["settings"] = settings

    application = schema["properties"]["applications"]["items"]["properties"]["spec"]
    application["properties"] = {
        "compassMetadata": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    }
    message = "compassMetadata is refused, since the runtime agent would delete the Application; leave it out"
    application[VALIDATIONS] = [{"rule": "!has(self.compassMetadata)", "message": message}]
    return schema


def _crd(
    kind: Kind, description: str, spec: Schema, status: type[BaseModel], columns: dict[str, str]
) -> Object:
    envelope = {"apiVersion": {"type": "string"}, "kind": {"type": "string"}, "metadata": {"type": "object"}}
    schema = {
        "description": description,
        "type": "object",
        "required": ["spec"],
        "properties": envelope | {"spec": spec, "status": structural_schema(status)},
        VALIDATIONS: [_SHORT_NAME],
    }
    printed = [{"name": name, "type": "string", "jsonPath": path} for name, path in columns.items()]
    age = {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}
    return kinds.CRD.named(kind.crd_name).new(
        spec={
            "group": kind.group,
            "scope": "Cluster" if kind == names.CLUSTER else "Namespaced",
            "names": {"kind": kind.name, "plural": kind.plural, "categories": ["connector-fleet"]},
            "versions": [crd_version(kind.version, schema, [*printed, age])],
        }
    )
