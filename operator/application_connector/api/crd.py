"""The CustomResourceDefinition of ApplicationConnector, made from the models."""

from typing import Any

from pydantic import Field

from application_connector.api import names
from application_connector.api.model import Model
from application_connector.api.openapi import crd_version, structural_schema
from application_connector.api.spec import Spec
from application_connector.api.status import Status

FILE_NAME = f"{names.GROUP}_{names.PLURAL}.yaml"

_COLUMNS: list[dict[str, Any]] = [
    {"name": "State", "type": "string", "jsonPath": ".status.state"},
    {"name": "Domain", "type": "string", "jsonPath": ".status.domainName"},
    {"name": "Version", "type": "string", "jsonPath": ".status.version"},
    {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"},
    {"name": "Description", "type": "string", "jsonPath": ".status.description", "priority": 1},
]


class ApplicationConnector(Model):
    """Installs and configures the Application Connector module. One resource, in kyma-system, is served."""

    spec: Spec = Field(default=Spec(), description="What the module should be. Every setting is optional.")
    status: Status | None = Field(default=None, description="What the operator last found.")


def custom_resource_definition() -> dict[str, Any]:
    schema = structural_schema(ApplicationConnector)
    envelope = {"apiVersion": {"type": "string"}, "kind": {"type": "string"}, "metadata": {"type": "object"}}
    schema["properties"] = envelope | schema["properties"]
    # kstatus, and so Flux, takes a resource without a status for healthy, and one whose observed generation
    # is behind for in progress. The default has no `state` or `served`, since no operator has judged it.
    status = schema["properties"]["status"]
    del status["required"]
    status["default"] = {"observedGeneration": 0}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {
            "name": f"{names.PLURAL}.{names.GROUP}",
            # Not the OWNER_LABELS: the operator neither applies nor prunes its own CRD.
            "labels": {"kyma-project.io/module": names.MODULE},
        },
        "spec": {
            "group": names.GROUP,
            "scope": "Namespaced",
            "names": {
                "kind": names.KIND,
                "listKind": f"{names.KIND}List",
                "plural": names.PLURAL,
                "singular": names.KIND.lower(),
                "categories": ["kyma-modules", "kyma-application-connector"],
            },
            "versions": [crd_version(names.VERSION, schema, _COLUMNS)],
        },
    }
