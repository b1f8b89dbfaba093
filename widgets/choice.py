"""One line of a form, on which the user picks one of a few values."""

from collections.abc import Sequence

from textual import events

from cockpit.widgets.canvas import Canvas
from cockpit.widgets.messages import Linked
from cockpit.widgets.spans import Line, Span, cell, width_of

LABEL = 12


class Choice(Canvas, can_focus=True):
    def __init__(self, label: str, values: Sequence[str], index: int = 0) -> None:
        super().__init__(classes="bar")
        self._label, self._values, self.index = label, values, index

    def _value(self, index: int) -> Span:
        mark, role = ("●", "key") if index == self.index else ("○", "dim")
        return Span(f"{mark} {self._values[index]}  ", role, str(index))

    def lines(self, width: int, height: int) -> list[Line]:
        label = cell(
            f"{'▸' if self.has_focus else ' '}{self._label}", LABEL, "key" if self.has_focus else "dim"
        )
        every = [label, *map(self._value, range(len(self._values)))]
        return [every if width_of(every) <= width else [label, self._value(self.index), Span("← →", "dim")]]

    def watch_has_focus(self, value: bool) -> None:
        super().watch_has_focus(value)
        self.redraw()

    def on_key(self, event: events.Key) -> None:
        if event.key in ("left", "right", "space"):
            event.stop()
            self.index = (self.index + (-1 if event.key == "left" else 1)) % len(self._values)
            self.redraw()

    def on_linked(self, event: Linked) -> None:
        event.stop()
        self.index = int(event.link)
        self.redraw()
