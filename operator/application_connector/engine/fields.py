"""Sets of fields, as the API server records them in `managedFields`.

A path is a tuple of steps: `f:name` into a map, `k:{"name":"x"}` or `v:"x"` into a list.
"""

import copy
import json
from collections.abc import Iterable
from functools import lru_cache, reduce
from typing import Any

from application_connector.kube.objects import Object

Path = tuple[str, ...]
_SELF = "."
_ABSENT = object()


def paths(fields: Object, prefix: Path = ()) -> set[Path]:
    """The members of a `fieldsV1` tree."""
    found: set[Path] = set()
    for step, below in fields.items():
        if step == _SELF:
            found.add(prefix)
        else:
            found |= paths(below, (*prefix, step)) if below else {(*prefix, step)}
    return found


def tree(members: Iterable[Path]) -> Object:
    """The `fieldsV1` tree of some paths."""
    root: Object = {}
    for path in sorted(members, key=len, reverse=True):
        node = root
        for step in path:
            node = node.setdefault(step, {})
        if node:
            node[_SELF] = {}
    return root


def extract(value: Any, fields: Object) -> Any:
    """The part of a value that a `fieldsV1` tree selects, with the keys of the list items on the way."""
    steps = {step: below for step, below in fields.items() if step != _SELF}
    if not steps:
        return value
    if isinstance(value, dict):
        present = ((step[2:], below) for step, below in steps.items() if step[2:] in value)
        return {name: extract(value[name], below) for name, below in present}
    return [
        _key(step) | extract(item, below) if step.startswith("k:") else item
        for item in value or []
        for step, below in steps.items()
        if _selects(step, item)
    ]


def contains(obj: Object, path: Path) -> bool:
    return reduce(_enter, path, obj) is not _ABSENT


def without(obj: Object, members: Iterable[Path]) -> Object:
    """A copy that lacks these fields and list items."""
    obj = copy.deepcopy(obj)
    for *way, last in members:
        parent = reduce(_enter, way, obj)
        if isinstance(parent, dict):
            parent.pop(last[2:], None)
        elif isinstance(parent, list):
            parent[:] = [item for item in parent if not _selects(last, item)]
    return obj


def outermost(members: Iterable[Path]) -> list[Path]:
    """Without the paths that lie inside another."""
    every = set(members)
    return sorted(path for path in every if not any(path[:length] in every for length in range(len(path))))


def describe(path: Path) -> str:
    """As people write it: spec.containers[gateway].env[HTTPS_PROXY]."""
    words = []
    for step in path:
        if step.startswith("f:"):
            words.append(f".{step[2:]}")
        else:
            key = _key(step)
            words.append(f"[{','.join(map(str, key.values())) if isinstance(key, dict) else key}]")
    return "".join(words).removeprefix(".")


def _enter(value: Any, step: str) -> Any:
    if isinstance(value, dict):
        return value.get(step[2:], _ABSENT)
    if isinstance(value, list):
        return next((item for item in value if _selects(step, item)), _ABSENT)
    return _ABSENT


def _selects(step: str, item: Any) -> bool:
    if step.startswith("k:") and isinstance(item, dict):
        # A part of the key, such as a port's protocol, may be left to its default.
        return all(item.get(name, value) == value for name, value in _key(step).items())
    return step.startswith("v:") and _key(step) == item


@lru_cache(maxsize=512)
def _key(step: str) -> Any:
    return json.loads(step[2:])
