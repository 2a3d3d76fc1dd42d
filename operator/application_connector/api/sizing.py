"""How many pods a workload has, and how large they are."""

import re
from decimal import Decimal
from typing import Annotated

from pydantic import Field, PlainValidator

from application_connector.api.rules import Block, Rule

_DEFAULT_REPLICAS = 2
_FACTORS = {
    "": Decimal(1),
    "m": Decimal("0.001"),
    **{unit: Decimal(1000**power) for power, unit in enumerate("kMGT", 1)},
    **{f"{unit}i": Decimal(1024**power) for power, unit in enumerate("KMGT", 1)},
}


def amount(quantity: int | str) -> Decimal:
    """A valid quantity as a number of cores or bytes."""
    number = str(quantity).rstrip("mkKMGTi")
    return Decimal(number) * _FACTORS[str(quantity).removeprefix(number)]


def _quantity(pattern: str, message: str) -> Rule:
    # Keep the pattern short: CEL prices it as if an int-or-string could fill a whole request.
    def holds(value: object) -> object:
        if isinstance(value, str):
            return re.fullmatch(pattern, value, re.ASCII)
        return type(value) is int and 0 <= value < 2**63

    return Rule(message, f"type(self) == int ? self >= 0 : self.matches(r'^{pattern}$')", holds)


# The rule checks the type too, which gives one mistake where the union would give two.
_IntOrString = Annotated[int | str, PlainValidator(lambda value: value, json_schema_input_type=int | str)]
Cores = Annotated[
    _IntOrString,
    Field(examples=["500m"]),
    _quantity(r"\d{1,6}(m|\.\d{1,3})?", 'must be cores or millicores, such as 2, "0.5" or 500m'),
]
Bytes = Annotated[
    _IntOrString,
    Field(examples=["256Mi"]),
    _quantity(r"\d{1,12}(\.\d\d?)?(k|Ki|[MGT]i?)?", "must be an amount of bytes, such as 256Mi or 1.5Gi"),
]


class Amounts(Block):
    cpu: Cores | None = Field(default=None, description="Cores, or thousandths of one with `m`.")
    memory: Bytes | None = Field(default=None, description="Bytes of memory.")
    ephemeral_storage: Bytes | None = Field(
        default=None, alias="ephemeral-storage", description="Bytes of the node's disk, which logs use too."
    )


def _request_within_limit(name: str, example: str) -> Rule:
    def holds(resources: "Resources") -> bool:
        request, limit = resources.requests.to_wire().get(name), resources.limits.to_wire().get(name)
        return request is None or limit is None or amount(request) <= amount(limit)

    def is_usable(block: str, field: str) -> str:
        return f"has({block}) && has({field}) && (type({field}) == int || isQuantity({field}))"

    def quantity(field: str) -> str:
        return f"(type({field}) == int ? quantity('0').add(int({field})) : quantity({field}))"

    request, limit = (f"self.{side}.{name.replace('-', '__dash__')}" for side in ("requests", "limits"))
    return Rule(
        f"must not request more {name} than its limit; raise that,"
        f" such as {{requests: {{{name}: {example}}}, limits: {{{name}: {example}}}}}",
        f"!({is_usable('self.requests', request)} && {is_usable('self.limits', limit)})"
        f" || !{quantity(request)}.isGreaterThan({quantity(limit)})",
        holds,
    )


class Resources(Block):
    requests: Amounts = Field(
        default=Amounts(),
        description="What is reserved for the container. A default request is lowered to a limit set below"
        " it.",
    )
    limits: Amounts = Field(
        default=Amounts(),
        description="The most that it may use. A default limit is raised to a request set above it.",
    )

    rules = (
        _request_within_limit("cpu", "500m"),
        _request_within_limit("memory", "256Mi"),
        _request_within_limit("ephemeral-storage", "1Gi"),
    )


Replicas = Annotated[int, Field(examples=[3]), Rule.between(1, 1000, example=3)]


class Autoscaling(Block):
    min_replicas: Replicas | None = Field(
        default=None, description="The fewest pods. Unset means 2, or `maxReplicas` if that is less."
    )
    max_replicas: Replicas | None = Field(
        default=None, description="The most pods. Unset means 2, or `minReplicas` if that is more."
    )
    target_cpu_utilization: Annotated[int, Rule.between(1, 10000, example=80)] = Field(
        default=80,
        alias="targetCPUUtilization",
        description="The average CPU use above which pods are added, in percent of what they request.",
    )

    rules = (
        Rule(
            "must not have minReplicas above maxReplicas, such as {minReplicas: 2, maxReplicas: 5}",
            "!has(self.minReplicas) || !has(self.maxReplicas) || self.minReplicas <= self.maxReplicas",
            lambda scaling: scaling.effective_min <= scaling.effective_max,
        ),
    )

    @property
    def effective_min(self) -> int:
        return self.min_replicas or min(_DEFAULT_REPLICAS, self.effective_max)

    @property
    def effective_max(self) -> int:
        return self.max_replicas or max(_DEFAULT_REPLICAS, self.min_replicas or 0)
