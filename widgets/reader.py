"""Long text, wrapped only as far as it has been read."""

import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator

from cockpit.widgets.canvas import CURSOR
from cockpit.widgets.scroller import Scroller
from cockpit.widgets.spans import Line, Span, fit


def _with_margin(line: Line) -> list[Span]:
    if line and line[0] is CURSOR:
        return [CURSOR, Span("▸", "accent"), *line[1:]]
    return [Span(" "), *line]


class Reader(Scroller):
    def __init__(self, title: str = "", *, id: str | None = None, classes: str | None = "pane") -> None:
        super().__init__(title, id=id, classes=classes)
        self._subject: Hashable = None
        self._write: Callable[[int], Iterable[Line]] = lambda _: ()
        self._width = self._top = 0
        self._read: list[Line] = []
        self._rest: Iterator[Line] = iter(())
        self.steer: Callable[[int], None] | None = None
        """This takes the place of scrolling, for text with a cursor. The lines that it marks are kept in
        sight.
        """

    def show(self, subject: Hashable, write: Callable[[int], Iterable[Line]]) -> None:
        """`write` gets the width. New text on the same subject keeps the scroll position."""
        self._top = self._top if subject == self._subject else 0
        self._subject, self._write, self._width = subject, write, 0
        self.redraw()

    def step(self, lines: int) -> None:
        if self.steer:
            self.steer(lines)
        else:
            self._top = max(0, self._top + lines)
            self.redraw()

    def _follow_cursor(self, height: int) -> None:
        marked: list[int] = []
        for line in self._rest:
            self._read.append(line)
            if line and line[0] is CURSOR:
                marked.append(len(self._read) - 1)
            elif marked:
                break
        if marked:
            self._top = max(0, min(max(self._top, marked[-1] + 2 - height), marked[0] - 4))

    def lines(self, width: int, height: int) -> list[Line]:
        if width != self._width:
            self._width, self._read, self._rest = width, [], iter(self._write(max(4, width - 2)))
            if self.steer:
                self._follow_cursor(height)
        self._read += itertools.islice(self._rest, max(0, self._top + height + 1 - len(self._read)))
        self._top = max(0, min(self._top, len(self._read) - height))
        lines = [_with_margin(line) for line in self._read[self._top : self._top + height]]
        if height > 2 and lines:
            if self._top:
                lines[0] = [*fit(lines[0], width - 1), Span("↑", "accent")]
            if len(self._read) > self._top + height:
                lines[-1] = [*fit(lines[-1], width - 1), Span("↓", "accent")]
        return list(lines)
