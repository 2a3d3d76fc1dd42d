"""Validation rules. Each has a CEL form for the API server and a Python form for the operator."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from types import UnionType
from typing import Annotated, Any, ClassVar, Literal, Self, Union, get_args, get_origin

from pydantic import ConfigDict, GetCoreSchemaHandler, GetJsonSchemaHandler, model_validator
from pydantic.fields import FieldInfo
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, core_schema

from application_connector.api.model import Model

VALIDATIONS = "x-kubernetes-validations"
# Notes in a block's schema, from which `structural_schema` learns where to admit "".
OPTIONAL_TEXTS = "x-optional-texts"
NAMED_BY = "x-named-by"


@dataclass(frozen=True)
class Rule:
    """Goes into a field's `Annotated`, or into the `rules` of a block where it spans several fields."""

    message: str
    """Follows the field's name in an error, and shows a valid value: "must be ..., such as ..."."""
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


def cel_is_set(path: str) -> str:
    """CEL for whether the text at a path such as `issuerRef.name` is there and not empty."""
    steps = ["__namespace__" if step == "namespace" else step for step in path.split(".")]
    way = [".".join(["self", *steps[: depth + 1]]) for depth in range(len(steps))]
    return "(" + " && ".join(f"has({each})" for each in way) + f" && {way[-1]} != '')"


@dataclass(frozen=True)
class NamedBy:
    """Goes into the `Annotated` of an optional reference, which is unset once its name or all of it is empty.

    A form can empty a field, but cannot remove the block around it.
    """

    field: str

    def _validate(self, raw: Any, validate: Callable[[Any], Any]) -> Any:
        if isinstance(raw, dict) and (
            raw.get(self.field) == "" or all(v in (None, "") for v in raw.values())
        ):
            validate(raw | {self.field: "any"})  # Admission still checks the other fields.
            return None
        return validate(raw)

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_wrap_validator_function(self._validate, handler(source))

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        return handler(schema) | {NAMED_BY: self.field}


def _is_text(annotation: Any) -> bool:
    if get_origin(annotation) in (Annotated, Literal, Union, UnionType):
        return any(map(_is_text, get_args(annotation)))
    return isinstance(annotation, str) or (isinstance(annotation, type) and issubclass(annotation, str))


def _is_optional_text(field: FieldInfo) -> bool:
    return not field.is_required() and _is_text(field.annotation)


def _add_block_rules(schema: JsonSchemaValue, block: type["Block"]) -> None:
    schema[OPTIONAL_TEXTS] = [each.alias for each in block.model_fields.values() if _is_optional_text(each)]
    for rule in block.rules:
        rule.add_to(schema)


class Block(Model):
    """A mapping that people write, read as the API server reads it: no unknown keys, no coercion.

    An optional text is unset when it is "", which is what a form sends for an emptied field. A rule that
    spans fields therefore asks `cel_is_set`, not `has`.
    """

    model_config = ConfigDict(extra="forbid", strict=True, json_schema_extra=_add_block_rules)

    rules: ClassVar[tuple[Rule, ...]] = ()

    @model_validator(mode="before")
    @classmethod
    def _without_unset(cls, raw: Any) -> Any:
        if not isinstance(raw, dict):
            return raw
        known = {field.alias: field for field in cls.model_fields.values()}
        return {
            key: value
            for key, value in raw.items()
            if not (key in known and (value is None or (value == "" and _is_optional_text(known[key]))))
        }

    @model_validator(mode="after")
    def _follows_its_rules(self) -> Self:
        for rule in self.rules:
            rule.check(self)
        return self
