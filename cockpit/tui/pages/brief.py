"""The daily brief."""

from textual.app import ComposeResult

from cockpit.base.files import phrases
from cockpit.core.board.records import BoardRow
from cockpit.features.brief import daily
from cockpit.features.brief.risks import read_risks
from cockpit.tui.host import Source
from cockpit.tui.pages.page import Page
from cockpit.widgets.line_list import LineList
from cockpit.widgets.spans import Line, Span, cell, width_of

Entry = daily.BriefLine | Span


def _draw(entry: Entry, name: str, column: int, width: int) -> Line:
    """Notes start at `column` where they fit there. A narrow line drops the note, then its session's name."""
    if isinstance(entry, Span):
        return [entry]
    room, text = width - 5, entry.text
    if entry.session and width_of([Span(text)]) > room:
        text = text.removeprefix(f"{name} ")
    size, note = min(room, width_of([Span(text)])), width_of([Span(entry.note)])
    start = max(size + 2, min(column if room > 90 else room, room - note))
    shown = entry.note if room - start >= min(note, 24) else ""
    return [
        cell(f"{entry.session or '–'} ", 5, "accent", right=True),
        cell(text, size, "alarm" if entry.urgent else ""),
        Span(" " * (start - size)),
        cell(shown, max(0, room - start), "dim"),
    ]


def _key(entry: Entry) -> object:
    return (
        None
        if isinstance(entry, Span)
        else (entry.row, entry.path, entry.line, entry.text[:24], entry.urgent)
    )


class BriefPage(Page):
    NAME = "brief"
    HINTS = ("go", "edit", "bank", "resume", "triage", "filter", "sessions")

    def __init__(self) -> None:
        super().__init__()
        self.list: LineList[Entry] = LineList(self._draw, _key)
        self._column = 0
        self._since: float | None = None

    def _draw(self, entry: Entry, width: int) -> Line:
        row = None if isinstance(entry, Span) else self.board.row(entry.row)
        return _draw(entry, row.name if row else "", self._column, width)

    def body(self) -> ComposeResult:
        yield self.list

    @property
    def _line(self) -> daily.BriefLine | None:
        return self.list.item if isinstance(self.list.item, daily.BriefLine) else None

    @property
    def row(self) -> BoardRow | None:
        return self.board.row(self._line.row or self._line.session) if self._line else None

    @property
    def source(self) -> Source | None:
        return Source(self._line.path, self._line.line) if self._line and self._line.path else None

    def hints(self) -> tuple[str, ...]:
        return self.HINTS if self.list.item else ("triage", "sessions")

    def open(self) -> None:
        if self._line and self._line.row and self.row:
            self.pick(self.row)
        else:
            super().open()

    def on_screen_suspend(self) -> None:
        self._since = None

    def on_resize(self) -> None:
        self.show()

    def show(self) -> None:
        workspace = self.cockpit.workspace
        if not self._since:
            self._since = daily.begin_sitting(workspace, self.board.now)
            self._growth = read_risks(self.cockpit.survey())
        parts = daily.build_brief(self.board, self._growth, self._since, workspace.config.quiet_days)
        found = [[line for line in part.lines if self.matches(line.session, line.text)] for part in parts]
        # The brief fits one screen: the longest part gives up its last lines until it does.
        room = self.app.size.height - 5 - len(parts)
        gaps = room >= min(22, 4 + sum(max(1, len(lines)) for lines in found))
        shown = [len(lines) for lines in found]
        while not self.filter and sum(max(1, n) for n in shown) > room - 4 * gaps and max(shown) > 2:
            shown[max(range(len(shown)), key=lambda i: (shown[i], i))] -= 1
        entries: list[Entry] = []
        for part, lines, number in zip(parts, found, shown, strict=True):
            extent = f" · {number} of {len(lines)}" if number < len(lines) else ""
            entries += [Span("")] if entries and gaps else []
            title = phrases.shorten(part.title, max(12, self.app.size.width - 4 - len(extent)))
            entries += [Span(title + extent, "key"), *lines[:number]]
            entries += [] if lines else [Span(f"     {part.empty if self.board.complete else '…'}", "dim")]
        self._column = 2 + min(70, max((len(e.text) for e in entries if not isinstance(e, Span)), default=0))
        self.list.show(entries)
        self.list.caption(self.titled("Brief"), "costs no tokens")


PAGE = BriefPage
