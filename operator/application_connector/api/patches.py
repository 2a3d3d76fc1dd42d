"""The entries of `spec.patches`."""

from typing import Annotated, Any, Literal

from pydantic import Field

from application_connector.api.identifiers import ObjectName
from application_connector.api.rules import Block, Rule, cel_is_set

_NEVER_PATCHED = [
    "Role",
    "RoleBinding",
    "ClusterRole",
    "ClusterRoleBinding",
    "ServiceAccount",
    "CustomResourceDefinition",
    "Secret",
]

PatchableKind = Annotated[
    str,
    Field(max_length=63, examples=["Deployment"]),
    Rule.matching("[A-Z][a-zA-Z0-9]*", "must be a kind as its objects spell it, such as Deployment"),
    Rule(
        "must not be RBAC, a ServiceAccount, a CRD or a Secret; patch another kind, such as Deployment",
        f"!(self in {_NEVER_PATCHED})",
        lambda kind: kind not in _NEVER_PATCHED,
    ),
]
Pointer = Annotated[
    str,
    Field(max_length=512, examples=["/spec/revisionHistoryLimit"]),
    Rule.matching(
        "/([^~]|~[01])*",
        "must be a JSON pointer, with ~1 for a slash in a key, such as /metadata/labels/example.com~1team",
    ),
]


class Target(Block):
    kind: PatchableKind = Field(description="The object's kind.")
    name: ObjectName = Field(description="The object's name.")

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"


class Operation(Block):
    op: Literal["add", "remove", "replace", "move", "copy", "test"] = Field(description="What to do.")
    path: Pointer = Field(description="Where to do it.")
    from_: Pointer | None = Field(default=None, alias="from", description="What to `move` or `copy`.")
    value: Any = Field(default=None, description="What to `add`, `replace` with or `test` for.")

    rules = (
        Rule(
            "must have from to move or copy, such as {op: copy, from: /metadata/labels, path: /spec/labels}",
            f"!has(self.op) || !(self.op in ['move', 'copy']) || {cel_is_set('from')}",
            lambda operation: operation.op not in ("move", "copy") or operation.from_ is not None,
        ),
    )


class Patch(Block):
    target: Target = Field(description="One of the objects that `application-connector render` prints.")
    operations: list[Operation] = Field(
        max_length=32, description="JSON Patch (RFC 6902) operations, in order."
    )
