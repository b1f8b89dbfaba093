"""Pending items, and one key for each decision on them."""

import asyncio
from collections.abc import Hashable, Iterable, Sequence

from textual.app import ComposeResult
from textual.containers import Container

from cockpit.base.files.errors import CockpitError
from cockpit.core.board.records import Board, BoardRow
from cockpit.core.triage.inbox import Inbox, with_items
from cockpit.core.triage.records import AgedItem, Item
from cockpit.core.triage.trend import read_trend, verdict
from cockpit.tui.actions import decide
from cockpit.tui.host import Host, Source
from cockpit.tui.loader import Loader
from cockpit.tui.pages.cards import WithCards
from cockpit.tui.views import triage as view
from cockpit.widgets.canvas import Drawing
from cockpit.widgets.dialog import key_name
from cockpit.widgets.dialogs import Checklist, Picker, Tick
from cockpit.widgets.spans import Line, Span, prose

_EMPTY = (
    "Nothing is pending. Press {add} to add an item. "
    "Items also come from the Pending section of each session's file, "
    "and from pending-tasks-registry.md."
)


def _read_verdict(wanted: tuple[tuple[Host, int], ...]) -> str:
    return verdict([read_trend(host.workspace, host.board.pending, host.board.now) for host, _ in wanted])


class TriagePage(WithCards):
    NAME = "triage"
    COVERS_ALL = True
    HINTS = (
        *("triage-close", "triage-keep", "triage-defer", "new", "add", "triage-mark", "triage-undo"),
        *("triage-assign", "triage-escalate", "triage-all"),
    )
    EMPTY_HINTS = ("add", "triage-undo", "sessions")

    def __init__(self) -> None:
        super().__init__()
        self._marked: set[str] = set()
        self._listed_for: tuple[object, ...] = ()
        self._listed: list[Board] = []
        """Held, so that the ids in `_listed_for` cannot pass to others."""
        self.trend = Drawing(self._draw_verdict, classes="bar")
        self._verdict: Loader[tuple[tuple[Host, int], ...], str] = Loader(
            lambda: self.cockpit, _read_verdict, self._show_verdict, rest=1
        )

    def body(self) -> ComposeResult:
        yield Container(self.list, self.detail, self.card, classes="split")
        yield self.trend

    def hints(self) -> tuple[str, ...]:
        if self.focused is self.card:
            return "packet-choose", "packet-note", "packet-send", "triage-close", "triage-defer", "triage"
        return ("go", *super().hints()) if self.card.display else super().hints()

    def key(self, pending: AgedItem) -> Hashable:
        return pending.key

    def line(self, pending: AgedItem, width: int) -> Line:
        return view.item_line(pending, width, pending.key in self._marked, pending.key in self.proposed)

    def heading(self, pending: AgedItem) -> str:
        # Without the line's number: a new caption repaints the whole pane.
        return pending.item.path.name

    def describe(self, pending: AgedItem, width: int) -> Iterable[Line]:
        return view.item_text(pending, self.proposed.get(pending.key, ""), width)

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

    def _draw_verdict(self, width: int, _: int = 0) -> list[Line]:
        return [[Span(" "), *line] for line in prose(self._verdict.value or "", width - 2, "info")]

    def _show_verdict(self) -> None:
        self.trend.styles.height = max(1, len(self._draw_verdict(self.app.size.width)))
        self.trend.redraw()

    def place_panes(self) -> None:
        self._show_verdict()
        self.lay_out(self.list, self.trend, most=self.share(0.5))
        self.show_card()

    def _read_proposals(self) -> None:
        self.proposed = {}
        for host in (host for host in self.cockpit.covered if host.board.proposals):
            keys = {pending.item.id: pending.key for pending in host.board.pending}
            paired = with_items(host.board.proposals, [pending.item for pending in host.board.pending])
            self.proposed |= {keys[item.id]: proposal.words for proposal, item in paired if item}

    def show(self) -> None:
        hosts = self.cockpit.covered
        boards = [host.board for host in hosts]
        basis = (*((id(board.pending), board.proposals) for board in boards), self.filter)
        if self._listed_for == basis:
            return
        self._listed_for, self._listed = basis, boards
        items = [pending for board in boards for pending in board.pending if pending.item.open]
        if self.filter:
            items = [pending for pending in items if self.matches(*view.words_of(pending))]
        self._marked &= {pending.key for pending in items}
        self._read_proposals()
        self.read_cards()
        keys = {name: key_name(self.cockpit.keys[name]) for name in ("add", "triage-inbox")}
        overdue, stale = (sum(flag in p.flags for p in items) for flag in ("escalate", "stale"))
        counts = [f"{len(items)} open", f"{overdue} overdue", f"{stale} stale"]
        if proposals := sum(len(board.proposals) for board in boards):
            counts.append(f"{proposals} in the inbox ({keys['triage-inbox']})")
        empty = _EMPTY.format(add=keys["add"]) if all(board.complete for board in boards) else "Reading…"
        self.fill(items, f"Items · {', '.join(counts)}", self.or_no_match(empty))
        self._verdict.want(tuple((host, host.edition) for host in hosts))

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
        marked = [p for p in self.list.items if p.key in self._marked]
        return marked or [self.selected("No item is selected.")]

    async def _decide(self, chosen: Sequence[AgedItem], verb: str, value: str = "") -> None:
        # The cursor moves on at once, so that the next key press is about the next item.
        ids, self._marked = {pending.key for pending in chosen}, set()
        if verb == "close":
            self.list.show([pending for pending in self.list.items if pending.key not in ids])
        self.list.step(int(verb != "close" and len(chosen) == 1))
        try:
            await decide.decide(self.cockpit, chosen, verb, value)
        except CockpitError:
            self._listed_for = ()
            self.show()
            raise

    async def do_close(self) -> None:
        await self._decide(self._chosen(), "close")

    async def do_keep(self) -> None:
        await self._decide(self._chosen(), "keep")

    async def do_escalate(self) -> None:
        await self._decide(self._chosen(), "escalate")

    async def do_defer(self) -> None:
        chosen = self._chosen()
        if day := await decide.day_to_defer_to(self.cockpit):
            await self._decide(chosen, "defer", day)

    async def do_assign(self) -> None:
        chosen = self._chosen()
        if len({pending.workspace for pending in chosen}) > 1:
            raise CockpitError("The marked items are in several workspaces, and a session is in one.")
        host = self.cockpit.host_named(chosen[0].workspace)
        from cockpit.tui.actions.lifecycle import session_options

        picker = Picker("Assign to", "A session", lambda typed: session_options(host, typed))
        session = await self.app.push_screen_wait(picker)
        if session and not isinstance(session, str):
            await self._decide(chosen, "assign", session.id)

    async def do_mark(self) -> None:
        if self.list.item:
            self._marked ^= {self.list.item.key}
            self.list.step(1)

    async def do_all(self) -> None:
        listed = {pending.key for pending in self.list.items}
        self._marked = set() if self._marked == listed else listed
        self.list.step(0)

    async def do_undo(self) -> None:
        await decide.undo(self.cockpit)
        # A close that is undone before the board has seen it leaves the board as it was.
        self._listed_for = ()
        self.show()

    async def do_inbox(self) -> None:
        host = next(
            (one for one in (self.cockpit, *self.cockpit.covered) if one.board.proposals), self.cockpit
        )
        board, box = host.board, Inbox(host.workspace)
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
