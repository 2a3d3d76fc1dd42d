"""The base of every model that is stored in Kubernetes."""

from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel


class Model(BaseModel):
    """Frozen, snake_case in Python and camelCase on the wire.

    Describe the fields of a CRD with `Field(description=...)`. Docstrings would be parsed at every start.
    """

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        frozen=True,
        defer_build=True,  # A process uses only a few of the models.
    )

    def to_wire(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)
