"""A list of any length with one line for each item."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

from textual import events
from textual.message import Message

from cockpit.widgets.canvas import CURSOR
from cockpit.widgets.scroller import Scroller
from cockpit.widgets.spans import Line, Span, paragraphs

T = TypeVar("T")


class LineList(Scroller, Generic[T]):
    """The cursor follows its item's key through updates. An item whose key is None is only a label."""

    class Chosen(Message):
        """An item was double-clicked."""

    def __init__(
        self,
        draw: Callable[[T, int], Line],
        key: Callable[[T], Hashable],
        title: str = "",
        *,
        header: Callable[[int], Line] | None = None,
        quiet: bool = False,
        id: str | None = None,
        classes: str | None = "pane",
    ) -> None:
        """A quiet list shows its cursor only while it has the focus."""
        super().__init__(title, id=id, classes=classes)
        self._draw, self._key, self._header, self._quiet = draw, key, header, quiet
        self.moved: Callable[[], None] = lambda: None
        """This is called, not posted, so that a pane that follows the cursor is painted in the same frame."""
        self.resized: Callable[[], None] = lambda: None
        self.items: Sequence[T] = ()
        self._empty = ""
        self._cursor = self._top = 0

    @property
    def item(self) -> T | None:
        found = self.items[self._cursor] if self.items else None
        return None if found is None or self._key(found) is None else found

    @property
    def position(self) -> str:
        """Return a position such as "3/40" when some items are out of sight."""
        hidden = len(self.items) > self.size.height - bool(self._header) > 0
        return f"{self._cursor + 1}/{len(self.items)}" if hidden else ""

    @property
    def full_height(self) -> int:
        """What it takes to show every item, with the header and the border."""
        return len(self.items) + bool(self._header) + 2

    def on_resize(self) -> None:
        self.resized()

    def show(self, items: Sequence[T], empty: str = "", *, rewind: bool = False) -> None:
        current = self.item
        resting = self._quiet and not self.has_focus
        wanted = None if current is None or rewind or resting else self._key(current)
        self.items, self._empty = items, empty
        fallback = 0 if rewind or resting else self._cursor
        self._place(fallback if wanted is None else self._index(wanted, fallback), 1)

    def _index(self, key: Hashable, fallback: int) -> int:
        if self._cursor < len(self.items) and self._key(self.items[self._cursor]) == key:
            return self._cursor
        return next((i for i, item in enumerate(self.items) if self._key(item) == key), fallback)

    def select(self, key: Hashable) -> None:
        self._move(self._index(key, self._cursor), 1)

    def _place(self, index: int, direction: int) -> None:
        index = max(0, min(index, len(self.items) - 1))
        onward, back = range(index, len(self.items)), range(min(index, len(self.items) - 1), -1, -1)
        order = (onward, back) if direction > 0 else (back, onward)
        self._cursor = next((i for way in order for i in way if self._key(self.items[i]) is not None), 0)
        self.redraw()

    def _move(self, index: int, direction: int) -> None:
        self._place(index, direction)
        self.moved()

    def step(self, lines: int) -> None:
        self._move(self._cursor + lines, lines)

    def lines(self, width: int, height: int) -> list[Line]:
        if not self.items:
            return [[Span(" "), *line] for line in paragraphs(self._empty, width - 2, "dim")]
        lines: list[Line] = [[Span(" "), *self._header(width - 2)]] if self._header and height > 1 else []
        room = height - len(lines)
        margin = min(1, (room - 1) // 2)
        self._top = min(max(self._top, self._cursor - room + 1 + margin), self._cursor - margin)
        self._top = max(0, min(self._top if self._cursor > min(3, room - 1) else 0, len(self.items) - room))
        shown = self.item is not None and (self.has_focus or not self._quiet)
        for index in range(self._top, min(self._top + room, len(self.items))):
            lead = [CURSOR, Span("▸", "accent")] if shown and index == self._cursor else [Span(" ")]
            lines.append([*lead, *self._draw(self.items[index], width - 2)])
        return lines

    def watch_has_focus(self, value: bool) -> None:
        super().watch_has_focus(value)
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        row = offset.y - bool(self._header) if offset is not None else -1
        if 0 <= row < len(self.items) - self._top:
            # The first click may have scrolled the list, so the second must not pick again.
            if event.chain == 1:
                self._move(self._top + row, 1)
            else:
                self.post_message(self.Chosen())
