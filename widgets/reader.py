"""Long text, wrapped only as far as it has been read."""

import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator

from cockpit.widgets.scroller import Scroller
from cockpit.widgets.spans import Line, Span, fit


class Reader(Scroller):
    def __init__(self, title: str = "", *, id: str | None = None, classes: str | None = "pane") -> None:
        super().__init__(title, id=id, classes=classes)
        self._subject: Hashable = None
        self._write: Callable[[int], Iterable[Line]] = lambda _: ()
        self._width = self._top = 0
        self._read: list[Line] = []
        self._rest: Iterator[Line] = iter(())

    def show(self, subject: Hashable, write: Callable[[int], Iterable[Line]]) -> None:
        """`write` gets the width. New text on the same subject keeps the scroll position."""
        self._top = self._top if subject == self._subject else 0
        self._subject, self._write, self._width = subject, write, 0
        self.redraw()

    @property
    def is_at_top(self) -> bool:
        return not self._top

    def step(self, lines: int) -> None:
        self._top = max(0, self._top + lines)
        self.redraw()

    def lines(self, width: int, height: int) -> list[Line]:
        if width != self._width:
            self._width, self._read, self._rest = width, [], iter(self._write(max(4, width - 2)))
        self._read += itertools.islice(self._rest, max(0, self._top + height + 1 - len(self._read)))
        self._top = max(0, min(self._top, len(self._read) - height))
        lines = [[Span(" "), *line] for line in self._read[self._top : self._top + height]]
        if height > 2 and lines:
            if self._top:
                lines[0] = [*fit(lines[0], width - 1), Span("↑", "accent")]
            if len(self._read) > self._top + height:
                lines[-1] = [*fit(lines[-1], width - 1), Span("↓", "accent")]
        return list(lines)
