"""An immutable snapshot of the catalog, so that a response is consistent however slowly it is read."""

import hashlib
import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

from application_connector.kube.objects import Object

_CHUNK_BYTES = 448 * 1024
_CACHED_ANSWERS = 8


class Query(NamedTuple):
    """An empty filter matches everything."""

    schema: str = ""
    application: str = ""
    name: str = ""


class _Line(NamedTuple):
    schema: str
    name: str
    start: int
    end: int


@dataclass(frozen=True)
class ApplicationRecords:
    """One Application's records as JSON Lines. Snapshots share the blocks that have not changed."""

    digest: bytes
    text: bytes = field(compare=False)
    lines: tuple[_Line, ...] = field(compare=False)

    @classmethod
    def of(cls, records: Iterable[Object]) -> Self:
        text, lines = bytearray(), []
        for record in records:
            start = len(text)
            text += json.dumps(record, sort_keys=True, separators=(",", ":")).encode() + b"\n"
            lines.append(_Line(record["schema"], sys.intern(record["name"]), start, len(text)))
        return cls(hashlib.sha256(text).digest(), bytes(text), tuple(lines))

    def records(self) -> Iterator[Object]:
        return (json.loads(self.text[line.start : line.end]) for line in self.lines)

    def select(self, query: Query) -> Iterator[memoryview]:
        """The matching lines, with adjacent ones joined."""
        start = end = 0
        for line in self.lines:
            if query.schema in ("", line.schema) and query.name in ("", line.name):
                if line.start != end:
                    yield memoryview(self.text)[start:end]
                    start = line.start
                end = line.end
        yield memoryview(self.text)[start:end]


class ResponseBody:
    """A response's body, as views of the blocks: a slow reader keeps no copy of the catalog alive."""

    def __init__(self, parts: Iterable[bytes | memoryview], digest: bytes | None = None) -> None:
        self._parts = [part for part in parts if part]
        self._digest = digest
        self.size = sum(map(len, self._parts))
        self.chunk_cache: dict[tuple[int, int], bytes] | None = None
        """A cache of the chunks sent. None turns it off, since it costs a copy of the body."""

    @cached_property
    def etag(self) -> str:
        content = hashlib.sha256(self._digest or b"")
        for part in () if self._digest else self._parts:
            content.update(part)
        return content.hexdigest()[:32]

    def chunks(self) -> Iterator[bytes]:
        for span in self._spans:
            chunk = (self.chunk_cache or {}).get(span) or b"".join(self._parts[slice(*span)])
            if (chunk_cache := self.chunk_cache) is not None:
                chunk_cache[span] = chunk
            yield chunk

    @cached_property
    def _spans(self) -> list[tuple[int, int]]:
        spans, first, size = [], 0, 0
        for last, part in enumerate(self._parts, 1):
            size += len(part)
            if size >= _CHUNK_BYTES or last == len(self._parts):
                spans.append((first, last))
                first, size = last, 0
        return spans


class Snapshot:
    def __init__(self, blocks: Mapping[str, ApplicationRecords], previous: "Snapshot | None" = None) -> None:
        self.blocks = dict(sorted(blocks.items()))
        self._by_name: dict[str, frozenset[str]] = _reindex(self.blocks, previous)
        self._answers: dict[Query, ResponseBody] = {}
        digest = hashlib.sha256(b"".join(block.digest for block in self.blocks.values())).digest()
        self._everything: ResponseBody = ResponseBody((block.text for block in self.blocks.values()), digest)
        # Only the latest snapshot keeps a copy, however many older ones are still being read.
        self._everything.chunk_cache = {}
        if previous:
            previous._everything.chunk_cache = None

    def answer(self, query: Query) -> ResponseBody:
        if not any(query):
            return self._everything
        if query.application:
            block = self.blocks.get(query.application)
            return ResponseBody(block.select(query) if block else ())
        # These may be as large as the catalog, so only the latest few are cached.
        answer = self._answers.pop(query, None) or self._search(query)
        self._answers[query] = answer
        if len(self._answers) > _CACHED_ANSWERS:
            del self._answers[next(iter(self._answers))]
        return answer

    def _search(self, query: Query) -> ResponseBody:
        names = sorted(self._by_name.get(query.name, ())) if query.name else self.blocks
        return ResponseBody(part for name in names for part in self.blocks[name].select(query))


def _reindex(
    blocks: Mapping[str, ApplicationRecords], previous: Snapshot | None
) -> dict[str, frozenset[str]]:
    """For each record's name, the Applications that have one. Only changed blocks are read."""
    before = previous.blocks if previous else {}
    index = dict(previous._by_name) if previous else {}
    edited: dict[str, set[str]] = {}

    def holders(name: str) -> set[str]:
        if name not in edited:
            edited[name] = set(index.pop(name, ()))
        return edited[name]

    for application, block in before.items():
        for line in () if blocks.get(application) is block else block.lines:
            holders(line.name).discard(application)
    for application, block in blocks.items():
        for line in () if before.get(application) is block else block.lines:
            holders(line.name).add(application)
    index |= {name: frozenset(found) for name, found in edited.items() if found}
    return index
