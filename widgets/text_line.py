"""A box for one line of text."""

from textual import events
from textual.message import Message
from textual.widgets import Input

from cockpit.widgets.textual_private import tell_new_line_keys_from_enter

tell_new_line_keys_from_enter()


def is_new_line(event: events.Key) -> bool:
    return event.key == "ctrl+j" or event.key.endswith(("+enter", "+\r"))


class TextLine(Input):
    class Overflowed(Message):
        """The user pasted several lines or pressed a key for a new one. `text` has the line breaks."""

        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    def _overflow(self, added: str) -> None:
        start, end = sorted(self.selection)
        self.post_message(self.Overflowed(self.value[:start] + added + self.value[end:]))

    def on_key(self, event: events.Key) -> None:
        if is_new_line(event):
            self._overflow("\n")

    def on_paste(self, event: events.Paste) -> None:
        """Textual would keep only the first line of what is pasted."""
        if len(lines := event.text.splitlines()) > 1:
            self._overflow(event.text)
            event.text = " ".join(filter(None, map(str.strip, lines)))
