"""Finds confidential values in a text, in the encodings that they travel in."""

import base64
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from urllib.parse import quote, quote_plus

# Anything shorter occurs all over a text by chance.
_SHORTEST = 4
# A shorter value counts only as a whole word.
_UNMISTAKABLE = 8
# A value is known by its beginning, so that one that was cut short is found too.
_HEAD = 40


class KnownValues:
    """The time of a search depends on the text, and hardly on the number of values."""

    def __init__(self, values: Iterable[bytes]) -> None:
        self._lengths: dict[str, int] = {}
        """The length of the longest encoding that starts with this prefix."""
        self._words: set[str] = set()
        self._head_sizes: dict[str, set[int]] = defaultdict(set)
        """By a head's first characters."""
        for value in (each for each in values if len(each) >= _SHORTEST):
            for form in _written(value):
                self._add(form)
                if len(form) < _UNMISTAKABLE:
                    self._words.add(form)
            for form in _in_base64(value):
                self._add(form)

    def replace(self, text: str, substitute: str) -> str:
        pieces, done = [], 0
        for start, end in self._spans(text):
            if start >= done:
                pieces += [text[done:start], substitute]
            done = max(done, end)
        return "".join([*pieces, text[done:]])

    def _add(self, form: str) -> None:
        if len(head := form[:_HEAD]) >= _SHORTEST:
            self._lengths[head] = max(len(form), self._lengths.get(head, 0))
            self._head_sizes[head[:_SHORTEST]].add(len(head))

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        for start in range(len(text)):
            for size in self._head_sizes.get(text[start : start + _SHORTEST], ()):
                head = text[start : start + size]
                if head in self._lengths and not (head in self._words and _is_inside_word(text, start, size)):
                    yield start, start + self._lengths[head]


def _written(value: bytes) -> set[str]:
    text = value.decode(errors="replace")
    in_json = json.dumps(text, ensure_ascii=False)[1:-1]
    from_go = in_json.replace("&", r"\u0026").replace("<", r"\u003c").replace(">", r"\u003e")
    return {text, in_json, from_go, json.dumps(text)[1:-1], quote(value, safe=""), quote_plus(value)}


def _in_base64(value: bytes) -> set[str]:
    """On its own, and at each offset inside a longer text, less the characters shared with neighbours."""
    forms = {base64.b64encode(value).decode()}
    for offset in range(3):
        encoded = base64.b64encode(bytes(offset) + value).decode()
        forms.add(encoded[-(-offset * 4 // 3) : (offset + len(value)) * 4 // 3])
    return forms | {form.replace("+", "-").replace("/", "_") for form in forms}


def _is_inside_word(text: str, start: int, size: int) -> bool:
    return text[start - 1 : start].isalnum() or text[start + size : start + size + 1].isalnum()
