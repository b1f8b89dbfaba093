"""The kinds of dialog: text to read, a line to type, a list to pick from, and a list to tick."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.widgets import Input

from cockpit.widgets.dialog import Dialog, Keys, key_hints
from cockpit.widgets.line_list import LineList
from cockpit.widgets.reader import Reader
from cockpit.widgets.spans import Line, Span, cell, one_line, paragraphs, width_of

T = TypeVar("T")


class Notice(Dialog[str]):
    """Text to read. The result is the key that was pressed."""

    def __init__(
        self, title: str, text: str | Callable[[int], Iterable[Line]], keys: Keys = (), *, wide: bool = False
    ) -> None:
        super().__init__(
            title, [*keys, ("escape", "cancel" if keys and not wide else "close")], "-wide" * wide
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
        self, title: str, value: str = "", hint: str = "", changed: Callable[[str], None] | None = None
    ) -> None:
        """With `changed`, every edit counts at once and there is nothing to cancel."""
        super().__init__(title, [("enter", "ok"), ("escape", "close" if changed else "cancel")])
        self._changed, self._value = changed, one_line(value)
        self._input = Input(one_line(value), placeholder=hint, compact=True, select_on_focus=not changed)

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
    """False when Enter should only complete the text."""


class Picker(Dialog[T]):
    """A line of text above the options that it leads to."""

    def __init__(
        self,
        title: str,
        hint: str,
        find: Callable[[str], list[Option[T]]],
        keys: Keys = (),
        classes: str = "",
    ) -> None:
        super().__init__(title, [("enter", "run" if keys else "choose"), *keys, ("escape", "close")], classes)
        self._find, self._found_for = find, ""
        self._input = Input(placeholder=hint, compact=True, select_on_focus=False)
        self._list: LineList[Option[T]] = LineList(self._draw, id, classes="options")
        self._list.can_focus = False

    def _draw(self, option: Option[T], width: int) -> Line:
        longest = max(width_of([Span(other.text)]) for other in self._list.items[:200])
        left = min(longest + 2, width * 3 // 5 if option.note else width)
        return [cell(option.text, left - 1), Span(" "), cell(option.note, width - left, "dim")]

    def body(self) -> ComposeResult:
        self.refill()
        yield self._input
        yield self._list

    def refill(self) -> None:
        self._found_for = self._input.value
        self._list.show(self._find(self._found_for), "Nothing matches.", rewind=True)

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
    def __init__(self, title: str, ticks: Sequence[Tick[T]], verb: str) -> None:
        super().__init__(title, [("space", "change"), ("enter", verb), ("escape", "cancel")], "-wide")
        self._ticks = ticks
        self._list: LineList[Tick[T]] = LineList(self._draw, id, classes="options")

    def _draw(self, tick: Tick[T], width: int) -> Line:
        name = min(24, max(8, (width - 13) // 3))
        mark = cell(f"[x] {tick.mode}" if tick.mode else "[ ] skip", 13, "ok" if tick.mode else "dim")
        return [mark, cell(tick.text, name), Span(" "), cell(tick.note, width - 14 - name, "dim")]

    def body(self) -> ComposeResult:
        self._list.show(self._ticks)
        self._list.styles.height = max(1, min(len(self._ticks), self.app.size.height - 6))
        yield self._list

    def pressed(self, key: str) -> None:
        if key == "enter":
            self.answer([tick for tick in self._ticks if tick.mode])
        elif tick := self._list.item:
            tick.mode = tick.modes[(tick.modes.index(tick.mode) + 1) % len(tick.modes)]
            self._list.redraw()

    def on_line_list_chosen(self) -> None:
        self.pressed("space")
