"""The Brief page shows the daily brief, with the findings in it."""

import asyncio
from collections.abc import Iterator

from textual.app import ComposeResult

from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError
from cockpit.core.actions.findings import Finding, dismiss
from cockpit.core.board.records import BoardRow
from cockpit.core.triage.records import AgedItem, Item
from cockpit.features.brief import daily
from cockpit.features.findings import read_findings
from cockpit.tui.actions import decide
from cockpit.tui.actions.findings import follow_advice
from cockpit.tui.host import Host, Source
from cockpit.tui.loader import SurveyLoader
from cockpit.tui.pages.page import Page
from cockpit.widgets.line_list import LineList
from cockpit.widgets.reader import Reader
from cockpit.widgets.spans import Line, Span, cell, width_of, wrap

_REST = 60
"""Reading every finding takes a while, so it is done at most once in this many seconds."""

Entry = daily.BriefLine | Span


def _draw(entry: Entry, name: str, lead: int, column: int, width: int) -> Line:
    """Notes start at `column` where they fit there. A narrow line drops the note, then its session's name."""
    if isinstance(entry, Span):
        return [entry]
    room, text = width - lead, entry.text
    if entry.session and width_of([Span(text)]) > room:
        text = text.removeprefix(f"{name} ")
    size, note = min(room, width_of([Span(text)])), width_of([Span(entry.note)])
    start = max(size + 2, min(column if room > 90 else room, room - note))
    shown = entry.note if room - start >= min(note, 24) else ""
    return [
        cell(
            f"{phrases.placed(entry.workspace, entry.session, lead - 1) or '–'} ", lead, "accent", right=True
        ),
        cell(text, size, "alarm" if entry.urgent else ""),
        Span(" " * (start - size)),
        cell(shown, max(0, room - start), "dim"),
    ]


def _key(entry: Entry) -> object:
    if isinstance(entry, Span):
        return None
    if entry.finding:
        return entry.workspace, entry.finding.id
    return entry.row, entry.path, entry.line, entry.text[:24], entry.urgent


def _evidence(finding: Finding, width: int) -> Iterator[Line]:
    if finding.advice:
        yield from wrap([Span(finding.advice, "info")], width)
    for evidence in finding.evidence:
        yield from wrap([Span("• ", "dim"), Span(evidence)], width, 2)


class BriefPage(Page):
    NAME = "brief"
    COVERS_ALL = True
    HINTS = ("go", "edit", "bank", "resume", "triage", "filter", "sessions")

    def __init__(self) -> None:
        super().__init__()
        self.list: LineList[Entry] = LineList(self._draw, _key)
        self.evidence = Reader("Evidence")
        self._finders: dict[Host, SurveyLoader[int, list[Finding]]] = {}
        self._supervising = self._seeking = False
        """Whether the user asked for the findings, and whether the cursor has yet to reach the first."""
        self._dismissed: set[object] = set()
        self._lead = self._column = 0
        self._since: float | None = None
        self._built: list[daily.BriefPart] = []
        self._built_for: object = None

    def _draw(self, entry: Entry, width: int) -> Line:
        row = None if isinstance(entry, Span) else self.cockpit.whole.row(entry.row)
        return _draw(entry, row.name if row else "", self._lead, self._column, width)

    def body(self) -> ComposeResult:
        yield from (self.list, self.evidence)

    @property
    def _line(self) -> daily.BriefLine | None:
        return self.list.item if isinstance(self.list.item, daily.BriefLine) else None

    @property
    def selected_workspace(self) -> str:
        return self._line.workspace if self._line else ""

    @property
    def pending_item(self) -> Item | None:
        return self._line.pending.item if self._line and self._line.pending else None

    def labels(self) -> dict[str, str]:
        return super().labels() | (
            {"supervisor-dismiss": "close", "new": "start it"} if self.pending_item else {}
        )

    @property
    def row(self) -> BoardRow | None:
        return self.board.row(self._line.row or self._line.session) if self._line else None

    @property
    def source(self) -> Source | None:
        return Source(self._line.path, self._line.line) if self._line and self._line.path else None

    @property
    def _finding(self) -> Finding | None:
        return self._line.finding if self._line else None

    def hints(self) -> tuple[str, ...]:
        if self.pending_item:
            return "supervisor-dismiss", "brief-keep", "brief-defer", "brief-undo", "new", "go", "triage"
        if finding := self._finding:
            hints = ("supervisor-dismiss", *self.HINTS)
            return ("supervisor-follow", *hints) if finding.remedies else hints
        return self.HINTS if self.list.item else ("triage", "sessions")

    def open(self) -> None:
        if self._line and self._line.row and self.row:
            self.pick(self.row)
        else:
            super().open()

    def arrive(self, action: str) -> None:
        self._supervising = self._seeking = action == "supervisor"
        for host in self.cockpit.covered:
            self.call_after_refresh(host.read_risks_again, at_once=host is self.cockpit)
            if self._supervising:
                self._every_finding(host).want(host.edition, at_once=True)
        self.refresh_board()

    def on_screen_suspend(self) -> None:
        self._since = None

    def on_line_list_moved(self) -> None:
        finding, self._seeking = self._finding, False
        self._show_evidence(finding)

    def _show_evidence(self, finding: Finding | None) -> None:
        if self.evidence.display != bool(finding):
            self.evidence.display = bool(finding)
        if finding:
            lines = len(list(_evidence(finding, max(4, self.app.size.width - 4))))
            self.evidence.styles.height = 2 + min(lines, max(2, self.app.size.height // 5))
            self.evidence.show(finding.id, lambda width: _evidence(finding, width))
        self.redraw_keys()

    def _selected_finding(self) -> Finding:
        if self._finding is None:
            raise CockpitError("This works only on a finding.")
        return self._finding

    def _selected_item(self) -> AgedItem:
        if not (self._line and self._line.pending):
            raise CockpitError("This works only on a pending item.")
        return self._line.pending

    async def do_keep(self) -> None:
        await decide.decide(self.cockpit, [self._selected_item()], "keep")

    async def do_defer(self) -> None:
        pending = self._selected_item()
        if day := await decide.day_to_defer_to(self.cockpit):
            await decide.decide(self.cockpit, [pending], "defer", day)

    async def do_undo(self) -> None:
        await decide.undo(self.cockpit)

    async def do_dismiss(self) -> None:
        if self.pending_item:
            await decide.decide(self.cockpit, [self._selected_item()], "close")
            return
        host, finding = self.cockpit, self._selected_finding()
        self._dismissed.add((host.name, finding.id))
        self.show()
        await asyncio.to_thread(dismiss, host.workspace, finding, host.board.now)
        host.read_risks_again()

    async def do_follow(self) -> None:
        host = self.cockpit
        await follow_advice(host, self._selected_finding())
        if self._supervising:
            self._every_finding(host).want(host.edition, at_once=True)

    def _every_finding(self, host: Host) -> SurveyLoader[int, list[Finding]]:
        if host not in self._finders:
            self._finders[host] = SurveyLoader(
                lambda: host,
                lambda survey, _: read_findings(survey, everything=True),
                self.refresh_if_shown,
                _REST,
            )
        return self._finders[host]

    def _parts_of(self, host: Host, since: float) -> list[daily.BriefPart]:
        parts = daily.build_brief(host.board, host.risks, since, host.workspace.config.quiet_days)
        if self._supervising:
            finder, risks = self._every_finding(host), {finding.id for finding in host.risks}
            finder.want(host.edition)
            others = [finding for finding in finder.value or () if finding.id not in risks]
            lines = tuple(daily.finding_line(host.board, finding) for finding in others)
            empty = finder.failure or ("Reading…" if finder.value is None else "Nothing.")
            parts.insert(2, daily.BriefPart("other_findings", "What else Cockpit found", lines, empty))
        return parts

    def _parts(self) -> list[daily.BriefPart]:
        hosts = self.cockpit.covered
        self._since = self._since or min(daily.begin_sitting(one.workspace, one.board.now) for one in hosts)
        # Opening the page shows it several times over, from the same boards.
        basis = self._since, [(host, host.edition, host.board.complete, host.risks) for host in hosts]
        if self._supervising or basis != self._built_for:
            self._built = daily.joined_brief({host.name: self._parts_of(host, self._since) for host in hosts})
            self._built_for = None if self._supervising else basis
        return self._built

    def _is_listed(self, line: daily.BriefLine) -> bool:
        return self.matches(line.owner, line.text) and _key(line) not in self._dismissed

    def on_resize(self) -> None:
        self.show()

    def show(self) -> None:
        parts = self._parts()
        found = [list(filter(self._is_listed, part.lines)) for part in parts]
        whole = self.filter or self._supervising
        # The brief fits one screen: the longest part gives up its last lines until it does.
        room = self.app.size.height - 5 - len(parts)
        gaps = room >= min(22, 4 + sum(max(1, len(lines)) for lines in found))
        shown = [len(lines) for lines in found]
        while not whole and sum(max(1, n) for n in shown) > room - 4 * gaps and max(shown) > 2:
            shown[max(range(len(shown)), key=lambda i: (shown[i], i))] -= 1
        entries: list[Entry] = []
        for part, lines, number in zip(parts, found, shown, strict=True):
            if self.filter and not lines:
                continue
            extent = f" · {number} of {len(lines)}" if number < len(lines) else ""
            if entries and gaps:
                entries.append(Span(""))
            title = phrases.shorten(part.title, max(12, self.app.size.width - 4 - len(extent)))
            entries += [Span(title + extent, "key"), *lines[:number]]
            if not lines:
                entries.append(Span(f"     {part.empty if self.board.complete else '…'}", "dim"))
        self._column = 2 + min(70, max((len(e.text) for e in entries if not isinstance(e, Span)), default=0))
        self._lead = min(
            16, max([5, *(phrases.cells(e.owner) + 2 for e in entries if not isinstance(e, Span))])
        )
        self.list.show(entries)
        self.list.caption(self.titled("Brief"), "costs no tokens")
        findings = [e for e in entries if not isinstance(e, Span) and e.finding]
        if self._seeking and findings:
            self.list.select(_key(findings[0]))
            # The other findings may have been read sooner than the risks.
            self._seeking = findings[0].finding not in self.cockpit.risks
        self._show_evidence(self._finding)
