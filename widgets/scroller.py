"""The keys and the wheel, for panes that are longer than they are tall."""

from textual import events

from cockpit.widgets.canvas import Canvas

_FAR = 10**9


class Scroller(Canvas, can_focus=True):
    def step(self, lines: int) -> None:
        raise NotImplementedError

    def press(self, key: str) -> bool:
        """Handle a key at once.

        Bindings run after later keys have, so `j` then `b` could bank the wrong row.
        """
        page = max(1, self.size.height - 2)
        steps = {"down": 1, "j": 1, "up": -1, "k": -1, "pagedown": page, "pageup": -page}
        steps |= {"end": _FAR, "G": _FAR, "home": -_FAR, "g": -_FAR}
        if key in steps:
            self.step(steps[key])
        return key in steps

    def on_key(self, event: events.Key) -> None:
        if self.press(event.key):
            event.stop()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.step(1)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.step(-1)
