"""Reads YAML or JSON to the values that kubectl would send, within limits on depth and size."""

import json
import math
import re
from typing import Any

import yaml

from application_connector.errors import shown

MAX_BYTES = 3 * 2**20  # The API server's limit for a request.
_MAX_VALUES = 100_000
_MAX_DEPTH = 64
_TOO_DEEP = f"it is nested more than {_MAX_DEPTH} levels deep; check its brackets and aliases"
_USUAL_SUSPECTS = {
    r"^ *\t+[\w-]": "is indented with a tab; use spaces",
    r"^```": "is a Markdown fence; remove it",
    r"^\s*//": "is a // comment; remove it",
    "\N{NO-BREAK SPACE}": "has a no-break space, as from a web page; type a plain one",
}

# kubectl's scalars. PyYAML's own differ for `y`, `1e3`, `0o17`, `1:30` and dates.
_WORDS = {
    spelling: value
    for value, words in ((True, "y yes true on"), (False, "n no false off"), (None, "null ~"))
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
} | {"": None}
_NUMBER = re.compile(
    r"""[-+]?(?:
        (?P<octal>   0[0-7]{1,21} | ^0[0-7]{22} )
      | (?P<integer> 0 | [1-9][0-9]{0,30} | 0[xX][0-9a-fA-F]{1,16} | 0[oO][0-7]{1,22} | 0[bB][01]{1,64} )
      | (?P<float>   (?: \.[0-9]+ | [0-9]+ (?:\.[0-9]*)? ) (?:[eE][-+]?[0-9]+)? )
    )""",
    re.VERBOSE,
)
_UNQUOTED = "!unquoted"


class UnreadableError(Exception):
    """Its text is a clause with cause and remedy, to follow the file's name."""


def parse_documents(text: str) -> list[Any]:
    try:
        return _json_documents(text) or list(yaml.load_all(text, _KubectlLoader))
    except (RecursionError, yaml.constructor.ConstructorError):  # The latter is an alias inside itself.
        raise UnreadableError(_TOO_DEEP) from None
    except yaml.MarkedYAMLError as error:
        raise UnreadableError(_syntax_mistake(error, text)) from error
    except yaml.YAMLError as error:
        raise UnreadableError("it holds control characters; pass a text file of YAML or JSON") from error


class _KubectlLoader(yaml.CBaseLoader):
    """PyYAML's loader with our limits, and with kubectl's rules for keys and merges."""

    _depth = _written = _expanded = _characters = 0

    def descend_resolver(self, current_node: Any, current_index: Any) -> None:
        """Called before each node is parsed. That recurses in C, where too deep a file would crash us."""
        self._written += 1
        if self._written > _MAX_VALUES:
            raise UnreadableError(f"it has over {_MAX_VALUES:,} values; split it into smaller files")
        if self._depth > _MAX_DEPTH:
            raise UnreadableError(_TOO_DEEP)
        self._depth += 1

    def ascend_resolver(self) -> None:
        self._depth -= 1

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        self.constructed_objects.clear()  # So that each use of an alias is a copy, and is counted.
        self._expanded += 1
        if self._expanded > _MAX_VALUES or self._characters > MAX_BYTES:
            raise UnreadableError(
                "it holds too much once its aliases are expanded; split it into smaller files"
            )
        if len(self.recursive_objects) > _MAX_DEPTH:
            raise UnreadableError(_TOO_DEEP)
        return super().construct_object(node, deep)

    def construct_scalar(self, node: yaml.ScalarNode) -> Any:
        self._characters += len(node.value)
        is_typed = node.tag == _UNQUOTED or node.tag.endswith((":bool", ":int", ":float", ":null"))
        return _scalar(node.value) if is_typed else node.value

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """PyYAML's lets a repeated key win silently, and a key win over a merge that follows it."""
        mapping: dict[str, Any] = {}
        written: set[str] = set()
        for (key_node, _), (key, value) in zip(node.value, self.construct_pairs(node), strict=True):
            line = f"line {key_node.start_mark.line + 1}"
            if key == "<<" and key_node.tag == _UNQUOTED:
                for source in reversed(value) if isinstance(value, list) else [value]:
                    if not isinstance(source, dict):
                        raise UnreadableError(
                            f"{line} merges something that is not a mapping; write `<<: *anchor`"
                        )
                    mapping.update(source)
            elif key is None or isinstance(key, dict | list):
                raise UnreadableError(f"{line} has a key that is not text; fill in any {{{{ template }}}}")
            else:
                mapping[_new_key(key if isinstance(key, str) else json.dumps(key), written, line)] = value
        return mapping


_KubectlLoader.add_implicit_resolver(_UNQUOTED, re.compile(""), None)


def _scalar(text: str) -> Any:
    match = None if text.startswith("_") else _NUMBER.fullmatch(text.replace("_", ""))
    if not match:
        return _WORDS.get(text, text)
    if not match["float"]:
        return int(match[0], 8 if match["octal"] else 0)
    if math.isinf(number := float(match[0])):
        return text
    return int(number) if number.is_integer() else number


def _new_key(key: str, written: set[str], where: str) -> str:
    if key in written:
        raise UnreadableError(f"{where} repeats the key {shown(key)}; keep one of the two")
    written.add(key)
    return key


def _json_documents(text: str) -> list[Any]:
    """Empty unless the text is JSON. libyaml refuses JSON's surrogate pairs and documents in a row."""
    decoder = json.JSONDecoder(object_pairs_hook=_json_object, parse_float=_scalar, parse_constant=str)
    documents, end = [], 0
    while start := re.compile(r"\S").search(text, end):
        if start[0] not in "{[":
            return []
        try:
            document, end = decoder.raw_decode(text, start.start())
        except ValueError:
            return []
        _check_depth(document)
        documents.append(document)
    return documents


def _json_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    written: set[str] = set()
    return {_new_key(key, written, "an object"): value for key, value in pairs}


def _check_depth(value: Any, depth: int = 0) -> None:
    if depth > _MAX_DEPTH:
        raise UnreadableError(_TOO_DEEP)
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            _check_depth(child, depth + 1)


def _syntax_mistake(error: yaml.MarkedYAMLError, text: str) -> str:
    if "nesting depth" in str(error.problem):  # A newer libyaml looks ahead and gives up before we do.
        return _TOO_DEEP
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    # The parser often stumbles only a line or two after the cause.
    nearby = list(enumerate(text.split("\n", line)[:line], start=1))[-3:]
    for number, content in nearby:
        for pattern, cause in _USUAL_SUSPECTS.items():
            if re.search(pattern, content):
                return f"line {number} {cause}"
    return f"line {line} is not valid YAML ({error.problem}); check its indentation, quotes and brackets"
