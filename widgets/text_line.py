"""A box for one line of text."""

from textual import events
from textual.widgets import Input


class TextLine(Input):
    def on_paste(self, event: events.Paste) -> None:
        """Textual would keep only the first line of what is pasted."""
        if len(lines := event.text.splitlines()) > 1:
            event.text = " ".join(filter(None, map(str.strip, lines)))
