"""A pane that follows the end of a growing text, and draws earlier parts only once they are in sight."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from textual import events

from cockpit.widgets.canvas import CURSOR
from cockpit.widgets.scroller import Scroller
from cockpit.widgets.spans import Line, Span, fit

T = TypeVar("T")
_WHEEL = 3
TO_END = "scroll:end"
_MORE = Span(" ↓ more", "key", TO_END)


class _Row(NamedTuple):
    key: str
    number: int
    """This counts the lines of the item with that key."""
    line: Line


class Scrollback(Scroller, Generic[T]):
    """Once it is scrolled back, the text stays still while more is added at either end."""

    def __init__(
        self, draw: Callable[[T, int], Sequence[Line]], key: Callable[[T], str], earlier: Callable[[], bool]
    ) -> None:
        """`earlier` is to `show` more items at the front, and says whether there were any."""
        super().__init__()
        self._draw, self._key, self._earlier = draw, key, earlier
        self._items: Sequence[T] = ()
        self._index: dict[str, int] = {}
        self._top: _Row | None = None
        self._rows: list[_Row] = []
        self._cursor = -1
        """This is a row of the pane, or -1 for the last."""

    def hold(self, items: Sequence[T]) -> None:
        """This takes new items without drawing them yet."""
        self._items, self._index = items, {self._key(item): index for index, item in enumerate(items)}

    @property
    def is_at_end(self) -> bool:
        return self._top is None

    @property
    def line_at_cursor(self) -> Line:
        return self._rows[self._cursor].line if self._rows else []

    @property
    def text_width(self) -> int:
        return max(4, self.size.width - 2)

    def _rows_of(self, index: int) -> list[_Row]:
        item = self._items[index]
        key = self._key(item)
        return [_Row(key, number, line) for number, line in enumerate(self._draw(item, self.text_width))]

    def _onward(self, start: _Row) -> Iterator[_Row]:
        first = self._index[start.key]
        yield from self._rows_of(first)[start.number :]
        for index in range(first + 1, len(self._items)):
            yield from self._rows_of(index)

    def _before(self, end: _Row | None, count: int) -> list[_Row]:
        """This gives so many rows before a row, or before the very end."""
        while self._place(end) <= count and self._earlier():
            pass
        index = self._place(end)
        rows = self._rows_of(index)[: end.number] if end and end.key in self._index else []
        while index and len(rows) < count:
            index -= 1
            rows[:0] = self._rows_of(index)
        return rows[max(0, len(rows) - count) :]

    def _place(self, row: _Row | None) -> int:
        return self._index.get(row.key, len(self._items)) if row else len(self._items)

    def to_end(self) -> None:
        self._top, self._cursor = None, -1
        self.redraw()

    def stay(self) -> None:
        """This stops following the end, so that what opens does not push its own beginning out of sight."""
        if self._rows:
            self._top, self._cursor = self._rows[0], self._cursor % len(self._rows)

    def reveal(self, key: str, number: int) -> None:
        """This brings one line of an item into sight, with the cursor on it."""
        wanted = _Row(key, number, [])
        above = self._before(wanted, self.size.height // 3)
        self._top = above[0] if above else wanted
        self.redraw()
        self._cursor = next((y for y, row in enumerate(self._rows) if row[:2] == wanted[:2]), -1)
        self.redraw()

    def scroll_lines(self, lines: int) -> None:
        if not self._rows or self._rows[0].key not in self._index:
            return
        if lines < 0:
            self._top = next(iter(self._before(self._rows[0], -lines)), self._rows[0])
        else:
            ahead = list(itertools.islice(self._onward(self._rows[0]), lines + self.size.height + 1))
            self._top = ahead[lines] if len(ahead) > lines + self.size.height else None
        self.redraw()

    def step(self, lines: int) -> None:
        if abs(lines) > 1:
            self.scroll_lines(lines)
        elif self._rows:
            self.stay()
            wanted = self._cursor + lines
            if 0 <= wanted < len(self._rows):
                self._cursor = wanted
            self.scroll_lines(wanted - self._cursor)
            if lines < 0:
                self.stay()

    def press(self, key: str) -> bool:
        if key in ("end", "G"):
            self.to_end()
            return True
        # The beginning may be far away, so reading up to it is the page's business.
        return key not in ("home", "g") and super().press(key)

    def lines(self, width: int, height: int) -> list[Line]:
        is_held = self._top is not None and self._top.key in self._index
        rows = list(itertools.islice(self._onward(self._top), height + 1)) if self._top and is_held else []
        if len(rows) < height:
            self._top, rows = None, self._before(None, height)
        self._rows = rows[:height]
        self._cursor = min(self._cursor, len(self._rows) - 1)
        lines: list[Line] = [[Span(" "), *row.line] for row in self._rows]
        if self.has_focus and lines:
            lines[self._cursor] = [CURSOR, Span(" "), *self._rows[self._cursor].line]
        if len(rows) > height:
            lines[-1] = [*fit([span for span in lines[-1] if span is not CURSOR], width - 7), _MORE]
        return lines

    def watch_has_focus(self, value: bool) -> None:
        super().watch_has_focus(value)
        self.scroll_lines(0)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and offset.y < len(self._rows):
            self._cursor = offset.y

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop().prevent_default()
        self.scroll_lines(_WHEEL)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop().prevent_default()
        self.scroll_lines(-_WHEEL)
