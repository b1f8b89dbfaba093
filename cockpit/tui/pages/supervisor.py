"""The supervisor's findings, each with its evidence."""

import asyncio
from collections.abc import Iterator

from textual.app import ComposeResult
from textual.containers import Container

from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError
from cockpit.core.board.records import BoardRow
from cockpit.core.sessions import edits
from cockpit.core.sessions.survey import Survey
from cockpit.features.supervisor.records import Finding
from cockpit.features.supervisor.review import dismiss, review
from cockpit.tui.pages.slow import SlowPage
from cockpit.widgets.dialogs import Ask, Notice
from cockpit.widgets.line_list import LineList
from cockpit.widgets.reader import Reader
from cockpit.widgets.spans import Line, Span, cell, wrap

_ROLES = {"collision": "alarm", "fanout": "alarm", "blocked": "warn", "drift": "warn"}
_EMPTY = (
    "All clear. Findings show here when two sessions change one file, work drifts out of a session's domain, "
    "an item waits too long, or fan-out passes its budget."
)
_FOLLOW = {
    "absorption": "write both sides",
    "domain": "set it",
    "fanout": "allow more",
    "blocked": "open the packet",
}


def _line(finding: Finding, width: int) -> Line:
    kind = cell(finding.kind.replace("fanout", "fan-out"), 11, _ROLES.get(finding.kind, "dim"))
    return [kind, cell(finding.message, width - 11)]


def _text(finding: Finding, key: str, width: int) -> Iterator[Line]:
    yield from wrap([Span(finding.message, "bold")], width)
    yield []
    for evidence in finding.evidence:
        yield from wrap([Span("• ", "dim"), Span(evidence)], width, 2)
    yield []
    yield from wrap([Span(finding.advice, "info")], width)
    if finding.kind in _FOLLOW:
        yield [
            Span(key, "key", "supervisor-follow"),
            Span(f" {_FOLLOW[finding.kind]}", "dim", "supervisor-follow"),
        ]


class SupervisorPage(SlowPage[list[Finding]]):
    NAME = "supervisor"
    HINTS = ("supervisor-follow", "supervisor-dismiss", "route", "go", "bank", "filter", "sessions")
    EMPTY_HINTS = ("route", "sessions")
    REST = 2

    def __init__(self) -> None:
        super().__init__()
        self._dismissed: set[str] = set()
        self.list: LineList[Finding] = LineList(_line, lambda finding: finding.id, classes="pane major")
        self.evidence = Reader("Evidence", classes="pane minor")

    def body(self) -> ComposeResult:
        yield Container(self.list, self.evidence, classes="split")

    @property
    def row(self) -> BoardRow | None:
        return self.board.row(next(iter(self.list.item.sessions), None)) if self.list.item else None

    def hints(self) -> tuple[str, ...]:
        followed = self.list.item is not None and self.list.item.kind in _FOLLOW
        return tuple(name for name in super().hints() if followed or name != "supervisor-follow")

    def on_resize(self) -> None:
        self.draw()

    def open(self) -> None:
        if self.row:
            self.pick(self.row)

    def read(self, survey: Survey) -> list[Finding]:
        return review(survey, self.board.pending)

    def draw(self) -> None:
        shown = [
            f for f in self.data or () if f.id not in self._dismissed and self.matches(f.kind, f.message)
        ]
        self.list.show(shown, self.failure or self.or_no_match("Reading…" if self.data is None else _EMPTY))
        self.lay_out(self.list, self.evidence, most=self.share(0.5))
        self.on_line_list_moved()

    def on_line_list_moved(self) -> None:
        finding, key = self.list.item, self.cockpit.keys["supervisor-follow"]
        found = f" · {phrases.count(len(self.list.items), 'finding')}" if self.data is not None else ""
        self.list.caption(self.titled(f"Supervisor{found}"), self.list.position)
        self.redraw_keys()
        self.evidence.show(
            finding and finding.id, lambda width: _text(finding, key, width) if finding else ()
        )

    def _finding(self) -> Finding:
        if self.list.item is None:
            raise CockpitError("No finding is selected.")
        return self.list.item

    async def do_dismiss(self) -> None:
        finding = self._finding()
        dismiss(self.cockpit.workspace, finding, self.board.now)
        self._dismissed.add(finding.id)
        self.draw()

    async def do_follow(self) -> None:
        finding, app = self._finding(), self.cockpit
        sessions = [
            row.session for number in finding.sessions if (row := self.board.row(number)) and row.session
        ]
        if finding.kind == "absorption" and len(sessions) == 2:
            text = f"{sessions[0].label} ends, and both files record that {sessions[1].label} took it over."
            if await app.push_screen_wait(Notice("Absorb it?", text, [("y", "absorb")])):
                await asyncio.to_thread(edits.absorb, *sessions)
                app.report(f"Session {sessions[0].label} is absorbed into {sessions[1].label}.")
        elif finding.kind == "domain" and sessions:
            if domain := await app.push_screen_wait(Ask(f"The domain of {sessions[0].label}", finding.value)):
                await asyncio.to_thread(edits.set_domain, sessions[0], domain)
                app.report(f"Set the domain of {sessions[0].label}.")
        elif finding.kind in ("fanout", "blocked"):
            app.perform("allow" if finding.kind == "fanout" else "packet")
        else:
            raise CockpitError("This one is yours to judge; Cockpit changes nothing for it.")


PAGE = SupervisorPage
