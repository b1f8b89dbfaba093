"""Pending items, and one key for each decision on them."""

import asyncio
from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Container

from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError
from cockpit.core.board.records import BoardRow
from cockpit.core.triage import decisions
from cockpit.core.triage.inbox import Inbox
from cockpit.core.triage.records import AgedItem
from cockpit.core.triage.trend import Day, read_trend
from cockpit.tui.actions.lifecycle import session_options
from cockpit.tui.host import Source
from cockpit.tui.pages.page import Page
from cockpit.tui.views import triage as view
from cockpit.widgets.canvas import Drawing
from cockpit.widgets.dialogs import Ask, Checklist, Picker, Tick
from cockpit.widgets.line_list import LineList
from cockpit.widgets.reader import Reader
from cockpit.widgets.spans import Line

_EMPTY = (
    "Nothing is pending. Items come from the Pending section of each session's file, "
    "and from pending-tasks-registry.md."
)


class TriagePage(Page):
    NAME = "triage"
    HINTS = tuple(
        f"triage-{name}" for name in ("close", "keep", "defer", "mark", "undo", "escalate", "assign", "all")
    )
    EMPTY_HINTS = ("triage-undo", "sessions")

    def __init__(self) -> None:
        super().__init__()
        self._marked: set[str] = set()
        self._proposed: dict[str, str] = {}
        self._days: list[Day] = []
        self._listed_for: tuple[object, ...] = ()
        self._listed: tuple[AgedItem, ...] = ()
        """Held, so that its id in `_listed_for` cannot pass to another."""
        self._title = ""
        self._deciding = asyncio.Lock()
        self.list: LineList[AgedItem] = LineList(self._line, lambda p: p.item.id, classes="pane major")
        self.item = Reader(classes="pane minor")
        self.trend = Drawing(
            lambda width, height: view.trend(self._days, width, height), "Last four weeks", classes="pane"
        )

    def body(self) -> ComposeResult:
        yield Container(self.list, self.item, classes="split")
        yield self.trend

    def _line(self, pending: AgedItem, width: int) -> Line:
        return view.item_line(
            pending, width, pending.item.id in self._marked, pending.item.id in self._proposed
        )

    @property
    def row(self) -> BoardRow | None:
        return self.board.row(self.list.item.item.session) if self.list.item else None

    @property
    def source(self) -> Source | None:
        return Source(self.list.item.item.path, self.list.item.item.line) if self.list.item else None

    def on_resize(self) -> None:
        """On a short screen the trend is one line, and the items get the rest."""
        short = self.app.size.height < 30
        self.trend.set_class(short, "-slim")
        self.trend.styles.height = 1 if short else 5
        self.lay_out(self.list, self.item, self.trend, most=self.share(0.7 if short else 0.6))

    def show(self) -> None:
        board = self.board
        if self._listed_for == (basis := (id(board.pending), board.proposals, self.filter)):
            return
        self._listed_for, self._listed = basis, board.pending
        items = [
            p for p in board.pending if p.item.open and (not self.filter or self.matches(*view.words_of(p)))
        ]
        self._marked &= {p.item.id for p in items}
        known = [p.item for p in board.pending] if board.proposals else []
        self._proposed = {item.id: p.words for p in board.proposals if (item := p.item_among(known))}
        self.list.show(items, self.or_no_match(_EMPTY if board.complete else "Reading…"))
        self.on_resize()
        overdue = sum("stale" in p.flags or "escalate" in p.flags for p in items)
        inbox = f", {len(board.proposals)} in the inbox ({self.cockpit.keys['triage-inbox']})" * bool(
            board.proposals
        )
        self._title = self.titled(f"Triage · {len(items)} open, {overdue} overdue{inbox}")
        self.on_line_list_moved()
        self.load("trend", self._load_trend)

    async def _load_trend(self) -> None:
        self._days = await asyncio.to_thread(
            read_trend, self.cockpit.workspace, self.board.pending, self.board.now
        )
        self.trend.redraw()

    def on_line_list_moved(self) -> None:
        pending = self.list.item
        marked = f"{len(self._marked)} marked" if self._marked else ""
        self.list.caption(self._title, " · ".join(filter(None, (marked, self.list.position))))
        # Without the line's number: a new caption repaints the whole pane.
        self.item.caption(pending.item.path.name if pending else "")
        proposed = self._proposed.get(pending.item.id, "") if pending else ""
        self.item.show(
            pending and pending.item.id, lambda w: view.item_text(pending, proposed, w) if pending else ()
        )

    def back(self) -> None:
        if not self._marked:
            super().back()
        self._marked = set()
        self.list.step(0)

    def _chosen(self) -> list[AgedItem]:
        if self.list.item is None:
            raise CockpitError("No item is selected.")
        return [p for p in self.list.items if p.item.id in self._marked] or [self.list.item]

    async def _decide(self, chosen: Sequence[AgedItem], verb: str, value: str = "") -> None:
        # The cursor moves on at once, so that the next key press is about the next item.
        ids, self._marked = {pending.item.id for pending in chosen}, set()
        if verb == "close":
            self.list.show([pending for pending in self.list.items if pending.item.id not in ids])
        self.list.step(int(verb != "close" and len(chosen) == 1))
        made = [decisions.Decision(pending.item, verb, value) for pending in chosen]
        try:
            async with self._deciding:
                await asyncio.to_thread(decisions.decide, self.cockpit.workspace, made, self.board.now)
        except CockpitError:
            self._listed_for = ()
            self.show()
            raise
        what = (
            f"“{phrases.shorten(chosen[0].item.title, 30)}”" if len(chosen) == 1 else f"{len(chosen)} items"
        )
        said = f"{decisions.VERBS[verb]} {what}{f' to {value}' * bool(value)}."
        self.cockpit.report(f"{said} Press {self.cockpit.keys['triage-undo']} to undo.")

    async def do_close(self) -> None:
        await self._decide(self._chosen(), "close")

    async def do_keep(self) -> None:
        await self._decide(self._chosen(), "keep")

    async def do_escalate(self) -> None:
        await self._decide(self._chosen(), "escalate")

    async def do_defer(self) -> None:
        chosen = self._chosen()
        if text := await self.app.push_screen_wait(Ask("Defer until (a date, or 3d, 2w, 1m)", "2w")):
            await self._decide(chosen, "defer", decisions.future_day(text, self.board.now))

    async def do_assign(self) -> None:
        chosen = self._chosen()
        picker = Picker("Assign to", "A session", lambda typed: session_options(self.cockpit, typed))
        session = await self.app.push_screen_wait(picker)
        if session and not isinstance(session, str):
            await self._decide(chosen, "assign", session.id)

    async def do_mark(self) -> None:
        if self.list.item:
            self._marked ^= {self.list.item.item.id}
            self.list.step(1)

    async def do_all(self) -> None:
        listed = {pending.item.id for pending in self.list.items}
        self._marked = set() if self._marked == listed else listed
        self.list.step(0)

    async def do_undo(self) -> None:
        async with self._deciding:
            restored, missed = await asyncio.to_thread(decisions.undo, self.cockpit.workspace, self.board.now)
        # A close that is undone before the board has seen it leaves the board as it was.
        self._listed_for = ()
        self.show()
        edited = f" {len(missed)} had been edited since, and stay." * bool(missed)
        self.cockpit.report(f"Restored {phrases.count(restored, 'line')}.{edited}", ok=not missed)

    async def do_inbox(self) -> None:
        board, box = self.board, Inbox(self.cockpit.workspace)
        if not board.proposals:
            raise CockpitError("The inbox holds no new decision.")
        items, ticks = [pending.item for pending in board.pending], []
        for proposal in board.proposals:
            item = proposal.item_among(items)
            modes = ("apply", "dismiss", "") if item else ("", "dismiss")
            note = proposal.words if item else f"no such item; {proposal.words}"
            ticks.append(Tick(proposal, item.title if item else proposal.subject, note, modes, modes[0]))
        if chosen := await self.app.push_screen_wait(Checklist("Decisions from dashboards", ticks, "do it")):
            applied, dropped = ([t.value for t in chosen if t.mode == mode] for mode in ("apply", "dismiss"))
            await asyncio.to_thread(box.apply, applied, items, board.now)
            await asyncio.to_thread(box.dismiss, dropped, board.now)
            self.cockpit.report(f"Applied {len(applied)} and dismissed {len(dropped)}.")


PAGE = TriagePage
