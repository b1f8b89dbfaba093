"""Everything that happened, newest first, under a chart of the days."""

from collections import Counter
from collections.abc import Callable

from msgspec.structs import astuple, replace
from textual.app import ComposeResult

from cockpit.base.files.dates import local_day
from cockpit.core.board.records import BoardRow
from cockpit.core.sessions.survey import Survey
from cockpit.core.timeline.entry import Choice, TimelineEntry
from cockpit.features.retro.chronicle import Chronicle
from cockpit.features.retro.wording import what
from cockpit.tui.host import Source
from cockpit.tui.loader import Loader
from cockpit.tui.pages.report import ReportPage
from cockpit.tui.views import timeline as views
from cockpit.widgets.canvas import Drawing
from cockpit.widgets.dialogs import Option, Picker
from cockpit.widgets.line_list import LineList
from cockpit.widgets.spans import Line

_GLIMPSE = 200
_EMPTY = "Nothing has happened yet. Skill runs, banks, compactions and checkpoints will show here."


def _key(entry: TimelineEntry) -> object:
    return entry.ts, entry.kind, entry.skill, entry.session, entry.title


class TimelinePage(ReportPage[list[TimelineEntry]]):
    NAME = "timeline"
    HINTS = ("go", "timeline-session", "timeline-branch", "timeline-skill", "filter", "edit", "sessions")
    REST = 2

    def __init__(self) -> None:
        super().__init__()
        self.choice = Choice()
        self._chronicle: Chronicle | None = None
        self._end: Loader[None, list[TimelineEntry]] = Loader(
            lambda: self.cockpit, self._read_end, self._glimpsed
        )
        self._drawn: tuple[list[TimelineEntry], Choice, str] | None = None
        self._lines: dict[tuple[int, int], Line] = {}
        self._charted: object = None
        self._painted = False
        self.list: LineList[TimelineEntry] = LineList(self._line, _key, header=views.header)
        self.chart = Drawing(self._draw_chart, classes="pane")

    def body(self) -> ComposeResult:
        yield self.chart
        yield self.list

    def on_resize(self) -> None:
        height = self.app.size.height
        self.chart.display = height >= 16 and bool(self.data or self._glimpse)
        self.chart.styles.height = 8 if height >= 30 else 5

    def hints(self) -> tuple[str, ...]:
        return self.HINTS if self.data or self._glimpse else self.EMPTY_HINTS

    @property
    def row(self) -> BoardRow | None:
        return self.board.row(self.list.item.session) if self.list.item else None

    @property
    def source(self) -> Source | None:
        entry = self.list.item
        return Source(entry.path, entry.line) if entry and entry.path else super().source

    def _read_end(self, _: None) -> list[TimelineEntry]:
        self._chronicle = Chronicle(self.cockpit.workspace)
        return self._chronicle.glimpse(_GLIMPSE)

    @property
    def _glimpse(self) -> list[TimelineEntry]:
        return self._end.value or []

    def _glimpsed(self) -> None:
        self.draw()
        self._painted = not self._end.failure
        self.call_after_refresh(self.show)

    def show(self) -> None:
        """A long log takes a moment to read, so its end is painted first, with the interpreter to itself."""
        if self._painted:
            super().show()
        else:
            self.draw()
            self._end.want(None)

    @property
    def failure(self) -> str:
        return self._end.failure or self.reading.failure

    def read(self, survey: Survey) -> list[TimelineEntry]:
        return self._chronicle.read(survey) if self._chronicle else []

    def _label(self, session: str) -> str:
        row = self.board.row(session)
        return row.label if row else session

    def _line(self, entry: TimelineEntry, width: int) -> Line:
        """Scrolling shows the same rows one line higher, so they are kept."""
        key = id(entry), width
        if key not in self._lines:
            if len(self._lines) > 1000:
                self._lines.clear()
            self._lines[key] = views.entry_line(entry, self._label(entry.session), width)
        return self._lines[key]

    def _draw_chart(self, width: int, height: int) -> list[Line]:
        now, entry = self.board.now, self.list.item
        entries = () if self.data is None else self.list.items
        return views.activity_chart(entries, now, entry.ts if entry else now, width, height)

    def _matching(self, entries: list[TimelineEntry]) -> list[TimelineEntry]:
        """Most entries read alike, so each wording is searched once."""
        verdicts: dict[tuple[str, ...], bool] = {}
        kept = []
        for entry in entries:
            texts = entry.session, entry.kind, entry.skill, entry.branch, entry.outcome, entry.title
            if texts not in verdicts:
                verdicts[texts] = self.matches(self._label(entry.session), f"/{entry.skill}", *texts)
            if verdicts[texts]:
                kept.append(entry)
        return kept

    def draw(self) -> None:
        self._lines.clear()
        self._charted = None
        entries, drawn = self._glimpse if self.data is None else self.data, self._drawn
        asked_anew = drawn is None or drawn[1:] != (self.choice, self.filter)
        if asked_anew or (drawn and drawn[0] is not entries) or self.failure:
            self._drawn = entries, self.choice, self.filter
            shown = self.choice.apply(entries)
            # On the newest entry the cursor stays on top; anywhere else it stays on its entry.
            on_top = not self.list.items or self.list.item is self.list.items[0]
            empty = "Nothing matches. Escape shows everything." if entries else _EMPTY
            self.list.show(
                self._matching(shown) if self.filter else shown,
                self.failure or ("Reading…" if self.data is None else empty),
                rewind=asked_anew or on_top,
            )
        self.list.resized = self.on_line_list_moved
        self.on_resize()
        self.on_line_list_moved()

    def on_line_list_moved(self) -> None:
        chosen = filter(None, astuple(replace(self.choice, session=self._label(self.choice.session))))
        position = "reading…" if self.data is None else self.list.position
        problems = self._chronicle.problems if self._chronicle else []
        trouble = (
            f"{problems[0].path.name}:{problems[0].line or ''} {problems[0].message}" if problems else ""
        )
        self.chart.caption("Entries by day", self.failure or trouble)
        footer = position if self.chart.display else trouble or position
        self.list.caption(self.titled(" · ".join(["Timeline", *chosen])), footer)
        day = local_day(self.list.item.ts if self.list.item else self.board.now)
        if day != self._charted:
            self._charted = day
            self.chart.redraw()

    def _choose(self, choice: Choice) -> None:
        self.choice = choice
        self.draw()

    def pick(self, row: BoardRow) -> None:
        """Typing a session's number shows that session."""
        if row.session:
            self._choose(replace(self.choice, session=row.id))
        else:
            super().pick(row)

    def back(self) -> None:
        if self.choice == Choice():
            super().back()
        else:
            self._choose(Choice())

    async def _ask(self, title: str, name_of: Callable[[TimelineEntry], str]) -> str | None:
        """One of the values that occur, or "" for all of them."""
        counts = Counter(filter(None, map(name_of, self.data or self._glimpse)))
        options = [Option(value, self._label(value), f"{count:,}") for value, count in counts.most_common()]

        def find(typed: str) -> list[Option[str]]:
            found = [option for option in options if typed.strip().casefold() in option.text.casefold()]
            return found if typed.strip() else [Option("", "All"), *found]

        return await self.app.push_screen_wait(Picker(title, "Type to narrow the list", find))

    async def do_session(self) -> None:
        if (session := await self._ask("Session", lambda entry: entry.session)) is not None:
            self._choose(replace(self.choice, session=session))

    async def do_branch(self) -> None:
        if (branch := await self._ask("Branch", lambda entry: entry.branch)) is not None:
            self._choose(replace(self.choice, branch=branch))

    async def do_skill(self) -> None:
        if (name := await self._ask("Skill or kind", what)) is not None:
            skill, kind = (name[1:], "") if name.startswith("/") else ("", name)
            self._choose(replace(self.choice, skill=skill, kind=kind))
