"""The kinds of dialog: text to read, a line to type, a list to pick from, and a list to tick."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from textual import events
from textual.app import ComposeResult

from cockpit.widgets.canvas import Drawing
from cockpit.widgets.dialog import Dialog, Keys, key_hints
from cockpit.widgets.line_list import LineList
from cockpit.widgets.reader import Reader
from cockpit.widgets.spans import Line, Span, cell, one_line, paragraphs, width_of
from cockpit.widgets.text_line import TextLine

T = TypeVar("T")
_NARROW = 56
"""Below this width a list has no notes beside it, and shows the selected one underneath."""


def _in_full(note: str, width: int) -> list[Line]:
    return [[Span(" "), *line] for line in paragraphs(note, width - 2, "info")]


class Notice(Dialog[str]):
    """Text to read. The result is the key that was pressed."""

    def __init__(
        self, title: str, text: str | Callable[[int], Iterable[Line]], keys: Keys = (), *, wide: bool = False
    ) -> None:
        super().__init__(
            title, [*keys, ("escape", "cancel" if keys and not wide else "close")], "-wide" if wide else ""
        )
        self._write = text if callable(text) else lambda width: paragraphs(text, width)

    def body(self) -> ComposeResult:
        reader = Reader(classes="")
        room = max(1, self.app.size.height - 4 - len(key_hints(self._keys, self.inner_width)))
        reader.styles.height = max(
            1, len(list(zip(range(room), self._write(self.inner_width - 2), strict=False)))
        )
        reader.show(None, self._write)
        yield reader

    def pressed(self, key: str) -> None:
        self.answer(key)

    def on_key(self, event: events.Key) -> None:
        if event.key in ("q", "enter") and event.key not in dict(self._keys):
            self.answer(None)


class Ask(Dialog[str]):
    """One line of text."""

    def __init__(
        self,
        title: str,
        value: str = "",
        hint: str = "",
        changed: Callable[[str], None] | None = None,
        *,
        replaces: bool = True,
    ) -> None:
        """With `changed`, every edit counts at once. With `replaces`, typing takes the place of `value`."""
        super().__init__(title, [("enter", "ok"), ("escape", "close" if changed else "cancel")])
        self._changed, self._value = changed, one_line(value)
        self._input = TextLine(
            one_line(value), placeholder=hint, compact=True, select_on_focus=replaces and not changed
        )

    def body(self) -> ComposeResult:
        yield self._input

    def on_input_changed(self) -> None:
        if self._changed and self._input.value != self._value:
            self._value = self._input.value
            self._changed(self._value)

    def pressed(self, key: str) -> None:
        self.answer(self._input.value.strip() or None)


@dataclass(frozen=True)
class Option(Generic[T]):
    value: T
    text: str
    note: str = ""
    completion: str = ""
    final: bool = True
    """This is false when Enter should only complete the text."""


class Picker(Dialog[T]):
    """A line of text above the options that it leads to."""

    def __init__(
        self,
        title: str,
        hint: str,
        find: Callable[[str], list[Option[T]]],
        keys: Keys = (),
        classes: str = "",
        empty: str = "Nothing matches.",
    ) -> None:
        super().__init__(title, [("enter", "run" if keys else "choose"), *keys, ("escape", "close")], classes)
        self._find, self._found_for, self._empty = find, "", empty
        self._input = TextLine(placeholder=hint, compact=True, select_on_focus=False)
        self._list: LineList[Option[T]] = LineList(self._draw, id, classes="options")
        self._list.can_focus = False
        self._note = Drawing(
            lambda width, _: _in_full(self._list.item.note if self._list.item else "", width)
        )
        self._list.moved = self._note.redraw

    def _draw(self, option: Option[T], width: int) -> Line:
        if width < _NARROW or self.has_class("-notes-below"):
            return [cell(option.text, width)]
        longest = max(width_of([Span(other.text)]) for other in self._list.items[:200])
        left = min(longest + 2, width * 3 // 5 if option.note else width)
        return [
            cell(option.text, left - 1),
            Span(" "),
            cell(option.note, width - left, "dim"),
        ]

    def body(self) -> ComposeResult:
        self.refill()
        if not self.has_class("-dock"):
            self._list.styles.height = max(3, min(10, len(self._list.items)))
        if self.has_class("-notes-below"):
            self._note.styles.height = 4
        else:
            self._note.styles.height = 2 if self.inner_width - 2 < _NARROW else 0
        yield from (self._input, self._list, self._note)

    def refill(self) -> None:
        self._found_for = self._input.value
        self._list.show(self._find(self._found_for), self._empty, rewind=True)
        self._note.redraw()

    def on_input_changed(self) -> None:
        if self._input.value != self._found_for:
            self.refill()

    def on_key(self, event: events.Key) -> None:
        if event.key in ("up", "down", "pageup", "pagedown", "tab"):
            event.stop()
            self.on_input_changed()
            self._list.press(event.key)

    def _complete(self) -> None:
        self.on_input_changed()
        if (option := self._list.item) and option.completion:
            self._input.value = option.completion
            self._input.cursor_position = len(option.completion)

    def pressed(self, key: str) -> None:
        self.on_input_changed()
        option = self._list.item
        if key == "enter" and option and option.final:
            self.answer(option.value)
        else:
            self._complete()

    def on_line_list_chosen(self) -> None:
        self.pressed("enter")


@dataclass(eq=False)
class Tick(Generic[T]):
    value: T
    text: str
    note: str
    modes: Sequence[str]
    """What can be done with it, in the order in which Space goes through them. "" skips it."""
    mode: str


class Checklist(Dialog[list[Tick[T]]]):
    """A note that its line has no room for is given in full below the list."""

    def __init__(self, title: str, ticks: Sequence[Tick[T]], verb: str) -> None:
        keys = [("space", "change"), ("*", "all or none"), ("enter", verb), ("escape", "cancel")]
        super().__init__(title, keys, "-wide")
        self._ticks = ticks
        self._longest = max((width_of([Span(tick.text)]) for tick in ticks), default=0)
        self._list: LineList[Tick[T]] = LineList(self._draw, id, classes="options")
        self._note = Drawing(self._draw_note)
        self._list.moved = self._note.redraw

    def _columns(self, width: int) -> tuple[int, int]:
        """The widths of the name and the note."""
        name = min(self._longest, width - 13 if width < _NARROW else width * 2 // 5)
        return name, 0 if width < _NARROW else width - 15 - name

    def _draw(self, tick: Tick[T], width: int) -> Line:
        name, note = self._columns(width)
        mark = cell(f"[x] {tick.mode}" if tick.mode else "[ ] skip", 13, "ok" if tick.mode else "dim")
        return [mark, cell(tick.text, name), Span("  "), cell(tick.note, note, "dim")]

    def _draw_note(self, width: int, _: int) -> list[Line]:
        return [[], *_in_full(self._list.item.note if self._list.item else "", width)]

    def body(self) -> ComposeResult:
        width = self.inner_width - 2
        cut = [tick.note for tick in self._ticks if width_of([Span(tick.note)]) > self._columns(width)[1]]
        below = min(4, max((1 + len(list(paragraphs(note, width))) for note in cut), default=0))
        room = self.app.size.height - 3 - len(key_hints(self._keys, self.inner_width)) - below
        self._list.show(self._ticks)
        self._list.styles.height = self._list.styles.max_height = max(1, min(len(self._ticks), room))
        self._note.styles.height = below
        yield from (self._list, self._note)

    def pressed(self, key: str) -> None:
        if key == "enter":
            self.answer([tick for tick in self._ticks if tick.mode])
        elif key == "*":
            some = any(tick.mode for tick in self._ticks)
            for each in self._ticks:
                each.mode = "" if some else each.modes[0]
        elif tick := self._list.item:
            tick.mode = tick.modes[(tick.modes.index(tick.mode) + 1) % len(tick.modes)]
        self._list.redraw()

    def on_line_list_chosen(self) -> None:
        self.pressed("space")
