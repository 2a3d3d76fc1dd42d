"""Tables and colours. Separate from `output`, since no pod needs Rich."""

import os
import sys
from collections.abc import Collection, Iterable, Sequence
from typing import Any, TextIO

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.segment import Segment
from rich.styled import Styled
from rich.table import Column, Table
from rich.text import Text

from application_connector.errors import printable


class Screen(Console):
    """With no escape codes and no wrapping when piped or under NO_COLOR.

    A `str` is one line and never markup. Only a `Text` may hold line breaks.
    """

    def __init__(self, file: TextIO | None = None, *, stderr: bool = False) -> None:
        stream = file or (sys.stderr if stderr else sys.stdout)
        is_fancy = stream.isatty() and not os.environ.get("NO_COLOR")
        super().__init__(
            file=file,
            stderr=stderr,
            force_terminal=is_fancy,
            width=None if is_fancy else 10_000,
            markup=False,
            emoji=False,
            highlight=False,
        )

    def render_str(self, text: str, **options: Any) -> Text:
        return super().render_str(printable(text), **options)

    def render(self, renderable: RenderableType, options: ConsoleOptions | None = None) -> Iterable[Segment]:
        for segment in super().render(renderable, options):
            if segment.control or segment.text.replace("\n", "").isprintable():
                yield segment
            else:
                # The columns are measured by now, so a blank takes only the room of what it replaces.
                kept = (c if c.isprintable() or c == "\n" else " " * cell_len(c) for c in segment.text)
                yield Segment("".join(kept), segment.style)

    def show(self, *parts: RenderableType) -> None:
        """Without the blanks that pad a table's lines, which only get in the way of a pipe."""
        with self.capture() as captured:
            for part in parts:
                # A line is left to the terminal to wrap, so that a URL or a command can be copied.
                self.print(part, soft_wrap=isinstance(part, str | Styled | Text))
        self.file.write("".join(f"{line.rstrip()}\n" for line in captured.get().splitlines()))
        self.file.flush()


def table(
    headers: Sequence[str],
    rows: Iterable[Sequence[RenderableType]],
    *,
    wrap: Collection[str],
    show_header: bool = True,
) -> Table:
    """Borderless, as in kubectl. On a narrow terminal, the columns named in `wrap` give way."""
    columns = (Column(header, overflow="fold", no_wrap=header not in wrap) for header in headers)
    result = Table(*columns, box=None, pad_edge=False, show_header=show_header)
    for row in rows:
        result.add_row(*row)
    return result


def sections(*parts: RenderableType | None) -> Group:
    """With a blank line between them. None is left out."""
    return Group(*[each for part in parts if part for each in ("", part)][1:])
