"""A workload's `env`: variables as a container takes them, less those that the operator sets."""

from typing import Annotated, Literal

from pydantic import Field

from application_connector.api.identifiers import ObjectName
from application_connector.api.rules import Block, Rule, cel_is_set

VariableName = Annotated[
    str,
    Field(max_length=253, examples=["HTTPS_PROXY"]),
    Rule.matching(r"[a-zA-Z_][-.\w]*", "must be a variable's name, such as HTTPS_PROXY"),
]
Key = Annotated[
    str,
    Field(max_length=253, examples=["proxy-url"]),
    Rule.matching(r"\.?[-\w][-.\w]*", "must be a key of letters, digits, - _ and ., such as proxy-url"),
]
FieldPath = Annotated[
    str,
    Field(max_length=350, examples=["metadata.name"]),
    Rule.matching(
        r"metadata\.(name|namespace|uid|(labels|annotations)\[\x27[-./\w]+\x27\])"
        r"|spec\.(nodeName|serviceAccountName)|status\.(host|pod)IPs?",
        "must be a field that Kubernetes offers to variables, such as metadata.name or status.podIP",
    ),
]


class KeyRef(Block):
    name: ObjectName = Field(description="The object's name in kyma-system.")
    key: Key = Field(description="The key that holds the value.")
    optional: bool | None = Field(default=None, description="Whether the pod may start without it.")


class FieldRef(Block):
    field_path: FieldPath = Field(description="The field of the pod.")
    api_version: Literal["v1"] = Field(default="v1", description="The version in which the path is written.")


class ResourceFieldRef(Block):
    resource: Literal[
        "limits.cpu",
        "limits.memory",
        "limits.ephemeral-storage",
        "requests.cpu",
        "requests.memory",
        "requests.ephemeral-storage",
    ] = Field(description="The request or limit.")
    divisor: Literal["1", "1m", "1k", "1M", "1G", "1Ki", "1Mi", "1Gi"] = Field(
        default="1", description="The unit of the value."
    )

    rules = (
        Rule(
            "must have a divisor that suits its resource, such as 1m for CPU or 1Mi for memory",
            f"!has(self.resource) || !{cel_is_set('divisor')} || self.divisor == '1'"
            " || self.resource.endsWith('cpu') == (self.divisor == '1m')",
            lambda ref: ref.divisor == "1" or ref.resource.endswith("cpu") == (ref.divisor == "1m"),
        ),
    )


_SOURCES = ("secretKeyRef", "configMapKeyRef", "fieldRef", "resourceFieldRef")


class ValueFrom(Block):
    secret_key_ref: KeyRef | None = Field(default=None, description="A key of a Secret.")
    config_map_key_ref: KeyRef | None = Field(default=None, description="A key of a ConfigMap.")
    field_ref: FieldRef | None = Field(default=None, description="A field of the pod.")
    resource_field_ref: ResourceFieldRef | None = Field(
        default=None, description="A request or limit of the container."
    )

    rules = (
        Rule(
            "must have exactly one source, such as {secretKeyRef: {name: proxy, key: url}}",
            f"[{', '.join(f'has(self.{source})' for source in _SOURCES)}].exists_one(isSet, isSet)",
            lambda sources: len(sources.to_wire()) == 1,
        ),
    )


class Variable(Block):
    name: VariableName = Field(description="The variable's name.")
    value: str | None = Field(
        default=None,
        examples=["http://proxy.example.com:3128"],
        description="Its value, which whoever may read this resource can see.",
    )
    value_from: ValueFrom | None = Field(default=None, description="Where its value comes from.")

    rules = (
        Rule(
            "must have value or valueFrom but not both, such as {name: NO_PROXY, value: .svc}",
            f"!{cel_is_set('value')} || !has(self.valueFrom)",
            lambda variable: variable.value is None or variable.value_from is None,
        ),
    )


Variables = Annotated[
    list[Variable],
    Field(max_length=64),
    Rule(
        "must name each variable once, such as [{name: NO_PROXY, value: '.svc,.local'}]",
        "self.all(a, !has(a.name) || self.exists_one(b, has(b.name) && b.name == a.name))",
        lambda variables: len({variable.name for variable in variables}) == len(variables),
    ),
]


def not_setting(*derived: str, remedy: str) -> Rule:
    """A rule for a workload: its `env` must not set variables that the operator derives."""
    return Rule(
        f"must not set {' or '.join(derived)} in env; {remedy}",
        f"!has(self.env) || self.env.all(each, !has(each.name) || !(each.name in {list(derived)}))",
        lambda block: not any(variable.name in derived for variable in block.env),
    )


def not_setting_beside(field: str, *derived: str) -> Rule:
    """Like `not_setting`, but only while the string at the path `field` is set."""
    outer = field.partition(".")[0]
    rule = not_setting(*derived, remedy="")
    return Rule(
        f"must not have both {outer} and {' or '.join(derived)} in env; remove one of them",
        f"!{cel_is_set(field)} || {rule.cel}",
        lambda block: rule.holds(block) or outer not in block.to_wire(),
    )
