"""YAML that Go programs and PyYAML read alike, so that a string stays a string on its way between them."""

import re
from collections.abc import Iterable
from typing import Any, ClassVar

import yaml

from application_connector.kube.objects import Object

_TAG = "tag:yaml.org,2002:"
_UNQUOTED = re.compile(r"(--|[A-Za-z/])[ -~]*")
_KEYWORDS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}


class _Loader(yaml.CSafeLoader):
    """Knows only JSON's scalars. YAML 1.1 would also convert `on`, `12:30`, `0644`, `=` and dates."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]


for _type, _pattern, _first in (
    ("null", r"null|~|", ["n", "~", ""]),
    ("bool", r"true|false", "tf"),
    ("int", r"-?(0|[1-9][0-9]*)", "-0123456789"),
    ("float", r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?", "-0123456789"),
):
    _Loader.add_implicit_resolver(_TAG + _type, re.compile(rf"(?:{_pattern})\Z"), list(_first))


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        # PyYAML leaves `y`, `1e3` and `0o17` bare, and Go reads them as a boolean and numbers.
        is_plain = _UNQUOTED.fullmatch(text) and text.lower() not in _KEYWORDS
        return self.represent_scalar(_TAG + "str", text, style=None if is_plain else '"')


_Dumper.add_multi_representer(str, _Dumper.represent_text)
_Dumper.add_representer(str, _Dumper.represent_text)


def load_documents(stream: bytes | str) -> list[Object]:
    """The objects of a YAML stream, without its empty documents."""
    return [document for document in yaml.load_all(stream, _Loader) if document is not None]


def dump_documents(objects: Iterable[Object]) -> str:
    """A YAML stream in ASCII, which kubectl and helm read back to exactly these objects."""
    return yaml.dump_all(objects, Dumper=_Dumper, sort_keys=False, width=float("inf"))
