"""Objects are plain dicts, so no field is ever dropped; a Ref says where one lives."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, Self
from urllib.parse import quote

Object = dict[str, Any]


@dataclass(frozen=True, order=True)
class Kind:
    """A kind of object. Two kinds that differ only in their API version are equal."""

    group: str
    name: str
    version: str = field(default="v1", compare=False)

    @classmethod
    def of(cls, obj: Object) -> Self:
        return cls._parse(obj["apiVersion"], obj["kind"])

    @classmethod
    @lru_cache(maxsize=256)  # So that the Refs of a thousand objects share one.
    def _parse(cls, api_version: str, name: str) -> Self:
        group, _, version = api_version.rpartition("/")
        return cls(group, name, version)

    @property
    def api_version(self) -> str:
        return f"{self.group}/{self.version}" if self.group else self.version

    @property
    def plural(self) -> str:
        # Every kind that we touch has a regular plural, which saves a round of discovery.
        name = self.name.lower()
        if name.endswith("y") and name[-2] not in "aeiou":
            return name[:-1] + "ies"
        return name + ("es" if name.endswith("s") else "s")

    @property
    def crd_name(self) -> str:
        return f"{self.plural}.{self.group}"

    def at(self, version: str) -> Self:
        return replace(self, version=version)

    def named(self, name: str, namespace: str = "") -> "Ref":
        return Ref(self, namespace, name)

    def path(self, namespace: str = "") -> str:
        root = f"/apis/{self.api_version}" if self.group else f"/api/{self.version}"
        scope = f"/namespaces/{quote(namespace, safe='')}" if namespace else ""
        return f"{root}{scope}/{self.plural}"


@dataclass(frozen=True, order=True)
class Ref:
    kind: Kind
    namespace: str
    name: str

    @classmethod
    def of(cls, obj: Object) -> Self:
        metadata = obj["metadata"]
        return cls(Kind.of(obj), metadata.get("namespace", ""), metadata["name"])

    @property
    def path(self) -> str:
        return f"{self.kind.path(self.namespace)}/{quote(self.name, safe='')}"

    def new(self, labels: dict[str, str] | None = None, **fields: Any) -> Object:
        """A new object with this kind, namespace and name."""
        metadata = {"name": self.name, "namespace": self.namespace, "labels": dict(labels or {})}
        return {
            "apiVersion": self.kind.api_version,
            "kind": self.kind.name,
            "metadata": {key: value for key, value in metadata.items() if value},
            **fields,
        }

    def __str__(self) -> str:
        path = f"{self.namespace}/{self.name}" if self.namespace else self.name
        return f"{self.kind.name} {path}"


def dig(obj: Object | None, *keys: str, default: Any = None) -> Any:
    """The value under a path of keys, or the default where the path ends early or in null."""
    value: Any = obj
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return default if value is None else value


def by_name(objects: list[Object]) -> dict[str, Object]:
    return {obj["metadata"]["name"]: obj for obj in objects}


def pick(mapping: Object, *keys: str) -> Object:
    return {key: value for key, value in mapping.items() if key in keys}


def omit(mapping: Object, *keys: str) -> Object:
    return {key: value for key, value in mapping.items() if key not in keys}


def condition(obj: Object | None, type_: str) -> Object:
    """One of an object's status conditions; empty if it has none of that type."""
    conditions: list[Object] = dig(obj, "status", "conditions", default=[])
    return next((entry for entry in conditions if entry["type"] == type_), {})


def is_condition_true(obj: Object | None, type_: str) -> bool:
    return condition(obj, type_).get("status") == "True"


def is_terminating(obj: Object) -> bool:
    return "deletionTimestamp" in obj["metadata"]


def selector(labels: dict[str, str]) -> str:
    return ",".join(f"{key}={value}" for key, value in sorted(labels.items()))


def timestamp(moment: datetime | None = None, *, micro: bool = False) -> str:
    """A Kubernetes Time or MicroTime, for a moment in UTC or else for now."""
    return (moment or datetime.now(UTC)).strftime("%Y-%m-%dT%H:%M:%S.%fZ" if micro else "%Y-%m-%dT%H:%M:%SZ")


def containers(deployment: Object | None) -> list[Object]:
    found: list[Object] = dig(deployment, "spec", "template", "spec", "containers", default=[])
    return found


def environment(deployment: Object | None) -> dict[str, str]:
    return {
        var["name"]: var.get("value", "") for each in containers(deployment) for var in each.get("env", [])
    }
