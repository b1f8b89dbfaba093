"""Pending items, and one key for each decision on them."""

import asyncio
from collections.abc import Hashable, Iterable, Sequence

from textual.app import ComposeResult
from textual.containers import Container

from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError
from cockpit.core.board.records import BoardRow
from cockpit.core.triage import decisions
from cockpit.core.triage.inbox import Inbox, with_items
from cockpit.core.triage.records import AgedItem, Item
from cockpit.core.triage.trend import Day, read_trend
from cockpit.tui.host import Source
from cockpit.tui.loader import Loader
from cockpit.tui.pages.cards import WithCards
from cockpit.tui.views import triage as view
from cockpit.widgets.canvas import Drawing
from cockpit.widgets.dialog import key_name
from cockpit.widgets.dialogs import Ask, Checklist, Picker, Tick
from cockpit.widgets.spans import Line

_EMPTY = (
    "Nothing is pending. Press {add} to add an item. "
    "Items also come from the Pending section of each session's file, "
    "and from pending-tasks-registry.md."
)


class TriagePage(WithCards):
    NAME = "triage"
    HINTS = (
        *("triage-close", "triage-keep", "triage-defer", "new", "add", "triage-mark", "triage-undo"),
        *("triage-assign", "triage-escalate", "triage-all"),
    )
    EMPTY_HINTS = ("add", "triage-undo", "sessions")

    def __init__(self) -> None:
        super().__init__()
        self._marked: set[str] = set()
        self._listed_for: tuple[object, ...] = ()
        self._listed: tuple[AgedItem, ...] = ()
        """Held, so that its id in `_listed_for` cannot pass to another."""
        self._deciding = asyncio.Lock()
        self.trend = Drawing(
            lambda *size: view.trend(self._days.value or [], *size), "Last four weeks", classes="pane"
        )
        self._days: Loader[int, list[Day]] = Loader(lambda: self.cockpit, self._read_trend, self.trend.redraw)

    def body(self) -> ComposeResult:
        yield Container(self.list, self.detail, self.card, classes="split")
        yield self.trend

    def hints(self) -> tuple[str, ...]:
        if self.focused is self.card:
            return "packet-choose", "packet-note", "packet-send", "triage-close", "triage-defer", "triage"
        return ("go", *super().hints()) if self.card.display else super().hints()

    def key(self, pending: AgedItem) -> Hashable:
        return pending.item.id

    def line(self, pending: AgedItem, width: int) -> Line:
        return view.item_line(
            pending, width, pending.item.id in self._marked, pending.item.id in self.proposed
        )

    def heading(self, pending: AgedItem) -> str:
        # Without the line's number: a new caption repaints the whole pane.
        return pending.item.path.name

    def describe(self, pending: AgedItem, width: int) -> Iterable[Line]:
        return view.item_text(pending, self.proposed.get(pending.item.id, ""), width)

    @property
    def row(self) -> BoardRow | None:
        return self.board.row(self.list.item.item.session) if self.list.item else None

    @property
    def source(self) -> Source | None:
        return Source(self.list.item.item.path, self.list.item.item.line) if self.list.item else None

    @property
    def pending_item(self) -> Item | None:
        return self.list.item.item if self.list.item else None

    def labels(self) -> dict[str, str]:
        return super().labels() | {"new": "start it"}

    def place_panes(self) -> None:
        """On a short screen the trend is one line, and the items get the rest."""
        short = self.app.size.height < 30
        self.trend.set_class(short, "-slim")
        self.trend.styles.height = 1 if short else 5
        self.lay_out(self.list, self.trend, most=self.share(0.5))
        self.show_card()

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
        self.proposed = {item.id: p.words for p, item in with_items(board.proposals, known) if item}
        self.read_cards()
        keys = {name: key_name(self.cockpit.keys[name]) for name in ("add", "triage-inbox")}
        overdue, stale = (sum(flag in p.flags for p in items) for flag in ("escalate", "stale"))
        counts = [f"{len(items)} open", f"{overdue} overdue", f"{stale} stale"]
        counts += [f"{len(board.proposals)} in the inbox ({keys['triage-inbox']})"] * bool(board.proposals)
        empty = _EMPTY.format(add=keys["add"]) if board.complete else "Reading…"
        self.fill(items, f"Items · {', '.join(counts)}", self.or_no_match(empty))
        self._days.want(self.cockpit.edition)

    def _read_trend(self, _: int) -> list[Day]:
        return read_trend(self.cockpit.workspace, self.board.pending, self.board.now)

    def on_line_list_moved(self) -> None:
        self._footer = f"{len(self._marked)} marked" if self._marked else ""
        self.show_card()
        super().on_line_list_moved()

    def back(self) -> None:
        if self.focused is self.card:
            self.set_focus(self.list)
        elif not self._marked:
            super().back()
        self._marked = set()
        self.list.step(0)

    def _chosen(self) -> list[AgedItem]:
        marked = [p for p in self.list.items if p.item.id in self._marked]
        return marked or [self.selected("No item is selected.")]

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
        from cockpit.tui.actions.lifecycle import session_options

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
        for proposal, item in with_items(board.proposals, items):
            modes = ("apply", "dismiss", "") if item else ("", "dismiss")
            note = proposal.words if item else f"no such item; {proposal.words}"
            ticks.append(Tick(proposal, item.title if item else proposal.subject, note, modes, modes[0]))
        if chosen := await self.app.push_screen_wait(Checklist("Decisions from dashboards", ticks, "do it")):
            applied, dropped = ([t.value for t in chosen if t.mode == mode] for mode in ("apply", "dismiss"))
            refused = await asyncio.to_thread(box.apply, applied, items, board.now)
            await asyncio.to_thread(box.dismiss, dropped, board.now)
            done = f"Applied {len(applied) - len(refused)} and dismissed {len(dropped)}."
            self.cockpit.report(" ".join([done, *refused]), ok=not refused)
