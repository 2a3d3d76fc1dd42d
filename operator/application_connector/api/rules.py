"""Checks that run twice, at admission in CEL and here in Python, and are written down once."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from pydantic import ConfigDict, GetCoreSchemaHandler, GetJsonSchemaHandler, model_validator
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, core_schema

from application_connector.api.model import Model

VALIDATIONS = "x-kubernetes-validations"


@dataclass(frozen=True)
class Rule:
    """Goes into a field's `Annotated`, or into the `rules` of a block where it spans several fields."""

    message: str
    """Continues the field's name, and shows a good value: "must be ..., such as ..."."""
    cel: str
    """Must give false, never an error: an error on a stored value blocks every write to the resource."""
    holds: Callable[[Any], object]

    @classmethod
    def matching(cls, pattern: str, message: str) -> Self:
        return cls(message, cel_matches(pattern), re.compile(pattern, re.ASCII).fullmatch)

    @classmethod
    def between(cls, least: int, most: int, example: int) -> Self:
        message = f"must be from {least} to {most}, such as {example}"
        return cls(message, f"self >= {least} && self <= {most}", lambda number: least <= number <= most)

    def check(self, value: Any) -> Any:
        if not self.holds(value):
            raise ValueError(self.message)
        return value

    def add_to(self, schema: JsonSchemaValue) -> JsonSchemaValue:
        schema.setdefault(VALIDATIONS, []).append({"rule": self.cel, "message": self.message})
        return schema

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_after_validator_function(self.check, handler(source))

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        return self.add_to(handler(schema))


def cel_matches(pattern: str) -> str:
    """CEL for `re.fullmatch`. The pattern must mean the same to Python and to RE2."""
    return f"self.matches(r'^(?:{pattern})$')"


def _add_block_rules(schema: JsonSchemaValue, block: type["Block"]) -> None:
    for rule in block.rules:
        rule.add_to(schema)


class Block(Model):
    """A mapping that people write, read as the API server reads it: no unknown keys, no coercion."""

    model_config = ConfigDict(extra="forbid", strict=True, json_schema_extra=_add_block_rules)

    rules: ClassVar[tuple[Rule, ...]] = ()

    @model_validator(mode="before")
    @classmethod
    def _null_means_unset(cls, raw: Any) -> Any:
        if not isinstance(raw, dict):
            return raw
        known = {field.alias for field in cls.model_fields.values()}
        return {key: value for key, value in raw.items() if value is not None or key not in known}

    @model_validator(mode="after")
    def _follows_its_rules(self) -> Self:
        for rule in self.rules:
            rule.check(self)
        return self
