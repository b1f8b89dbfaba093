"""The editor in which the user writes words for a thread, on as many lines as they like."""

import re
import weakref

from textual import events
from textual.app import ComposeResult
from textual.widgets import TextArea

from cockpit.base.files.phrases import clean
from cockpit.widgets.canvas import Drawing
from cockpit.widgets.dialog import Dialog, Keys
from cockpit.widgets.dialogs import Picker
from cockpit.widgets.spans import Line, paragraphs
from cockpit.widgets.text_line import TextLine, is_new_line

_NOTE_LINES = 6
_HURRIED = "This box opened in the middle of your typing, so Enter is off. If you mean it, press ctrl+s."
_drafts = weakref.WeakKeyDictionary[object, dict[str, str]]()
"""Each app has its unsent texts here, by the name of their draft."""


def _as_text(pasted: str) -> str:
    """A terminal pastes each line end as a carriage return. Tabs stay, and other control characters show."""
    text = pasted.replace("\r\n", "\n").replace("\r", "\n")
    return "\t".join(map(clean, text.split("\t")))


class TextLines(TextArea):
    """Enter is left to the parent. Ctrl+J breaks the line, as does Enter with a modifier or a backslash."""

    def __init__(self, text: str = "", hint: str = "") -> None:
        super().__init__(_as_text(text), placeholder=hint, compact=True, highlight_cursor_line=False)

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    def on_paste(self, event: events.Paste) -> None:
        event.text = _as_text(event.text)
        event.stop()

    def break_line(self) -> None:
        self.replace("\n", *self.selection, maintain_selection_offset=False)

    def on_key(self, event: events.Key) -> None:
        if is_new_line(event):
            event.stop().prevent_default()
            self.break_line()
        elif event.key == "enter":
            event.prevent_default()
            row, column = self.cursor_location
            if self.document[row][:column].endswith("\\"):
                event.stop()
                self.replace("\n", (row, column - 1), (row, column), maintain_selection_offset=False)


class Editor(Dialog[str]):
    """Enter answers with the text, which may be empty, and Escape with None.

    An editor that names a `draft` opens with what the last one of that name held. The caller ends that with
    `discard_draft` once the words are safe, so that a failure to send loses nothing either.
    """

    def __init__(
        self,
        title: str,
        text: str = "",
        *,
        draft: str = "",
        note: str = "",
        verb: str = "send",
        more: Keys = (),
        classes: str = "-wide",
    ) -> None:
        leaving = "keep the draft" if draft else "close"
        super().__init__(
            title, [("enter", verb), ("ctrl+j", "new line"), *more, ("escape", leaving)], classes
        )
        self._drafts, self._draft, self._note = _drafts.setdefault(self.app, {}), draft, note
        self._above, self._note_role = Drawing(self._note_lines, classes="note"), "dim"
        self._lines = TextLines(self._drafts.get(draft, text), "Your words")
        self._opened_with = self.text

    @property
    def text(self) -> str:
        return self._lines.text

    def add(self, text: str) -> None:
        """Before the editor opens, this puts more words after those that it has."""
        self._lines = TextLines("\n".join(filter(None, (self.text, text))), "Your words")

    def discard_draft(self) -> None:
        self._drafts.pop(self._draft, None)

    def _note_lines(self, width: int, _: int = 0) -> list[Line]:
        return list(paragraphs(self._note, width, self._note_role))[:_NOTE_LINES] if self._note else []

    def _say(self, note: str, role: str = "dim") -> None:
        self._note, self._note_role = note, role
        self._above.styles.height = len(self._note_lines(self.inner_width - 2))
        self._above.redraw()

    def warn(self, note: str) -> None:
        """This puts a warning in place of the note. An earlier warning stays above it."""
        earlier = self._note if self._note_role == "warn" else ""
        if note not in earlier:
            self._say(f"{earlier}\n{note}".strip(), "warn")

    def body(self) -> ComposeResult:
        self._say(self._note, self._note_role)
        yield from (self._above, self._lines)

    def keep_draft(self) -> None:
        if self._draft and self.text.strip():
            self._drafts[self._draft] = self.text
        else:
            self.discard_draft()

    def answer(self, result: str | None) -> None:
        self.keep_draft()
        super().answer(result)

    def pressed(self, key: str) -> None:
        if key != "enter":
            self._lines.break_line()
        # The rest of a word that was cut in two does not begin with a capital.
        elif (
            self.is_hurried
            and self.text.strip()
            and not re.match("[A-Z][a-z]", self.text.removeprefix(self._opened_with))
        ):
            self.warn(_HURRIED)
        else:
            self.answer(self.text.strip())

    def on_key(self, event: events.Key) -> None:
        if event.key == "ctrl+s":
            self.answer(self.text.strip())


class OwnWordsPicker(Picker[str]):
    """This picker's line may be the answer itself. A second line ends it, with an empty result."""

    begun = ""
    """This holds what was typed or pasted so far, for an editor to carry on with."""

    def on_text_line_overflowed(self, event: TextLine.Overflowed) -> None:
        self.begun = event.text
        self.answer("")
