"""Messages that every pane, page and dialog may send."""

from textual.message import Message


class Linked(Message):
    """A span with a link was clicked."""

    def __init__(self, link: str) -> None:
        super().__init__()
        self.link = link


class Failed(Message):
    """A pane, a page or a dialog hit a bug. The app decides whether to go on."""

    def __init__(self, error: Exception, *, was_asked_for: bool = False) -> None:
        super().__init__()
        self.error, self.was_asked_for = error, was_asked_for
