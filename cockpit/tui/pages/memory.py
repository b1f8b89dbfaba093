"""The layers of the memory, a reader that follows links, and search as you type."""

import asyncio
import time
from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Container, Vertical

from cockpit.base.files.errors import CockpitError
from cockpit.core.sessions.survey import Survey
from cockpit.features.memory.budget import Budget
from cockpit.features.memory.links import Link
from cockpit.features.memory.overview import Overview
from cockpit.features.memory.places import shown
from cockpit.tui.actions.recall import engine_of
from cockpit.tui.host import Source
from cockpit.tui.pages.slow import SlowPage
from cockpit.tui.views import memory as views
from cockpit.tui.views.memory import Node
from cockpit.tui.views.note import note_text
from cockpit.widgets.dialogs import Notice
from cockpit.widgets.line_list import LineList
from cockpit.widgets.messages import Linked
from cockpit.widgets.reader import Reader

_EMPTY = (
    "No memory yet. Cockpit reads CLAUDE.md, .claude/rules, Claude Code's memory folder, memory/ and vaults."
)
_HITS = 40


class MemoryPage(SlowPage[Overview]):
    NAME = "memory"
    REST = 2

    def __init__(self) -> None:
        super().__init__()
        self.list: LineList[Node] = LineList(views.node_line, lambda node: node.key)
        self.reader = Reader()
        self.links: LineList[Node] = LineList(views.node_line, lambda node: node.key, quiet=True)
        self._note = Vertical(self.reader, self.links, classes="stack")
        self._split = Container(self.list, self._note)
        self._toggled: set[str] = set()
        self._trail: list[Source] = []
        """The links followed from the selected line."""
        self._outgoing: list[tuple[Link, Path | None]] = []
        self._listed: object = None
        self._searched = ""
        self._took = 0.0

    def body(self) -> ComposeResult:
        yield self._split

    def on_resize(self) -> None:
        """A tree needs height more than width, so the panes stay side by side for longer than elsewhere."""
        beside, broad = self.size.width >= 76, self.size.width >= 130
        self._split.styles.layout = "horizontal" if beside else "vertical"
        self._note.display = not self._is_empty
        self.list.styles.width = "1fr" if self._is_empty or not beside else "42%" if broad else "50%"

    @property
    def _is_empty(self) -> bool:
        return self.data is not None and not (self.data.brain.entries or self.list.items or self.filter)

    def on_mount(self) -> None:
        self.set_interval(self.REST, self._look_again)

    def _look_again(self) -> None:
        """The board does not change when a note does. A large memory is looked at less often."""
        typing = self._filter_box is not None
        if (
            self.is_current
            and not typing
            and time.monotonic() - self._read_at > max(self.REST, 10 * self._took)
        ):
            self.read_again()

    def read(self, survey: Survey) -> Overview:
        began, engine = time.monotonic(), engine_of(self.cockpit)
        # Embedding waits until there is something on the screen.
        engine.refresh(patience=1 if self.data else 0)
        overview = Overview.of(engine.brain)
        self._took = time.monotonic() - began
        return overview

    def hints(self) -> tuple[str, ...]:
        back = ["memory-back"] if self._trail else []
        return (
            self.EMPTY_HINTS
            if self._is_empty
            else ("go", "edit", "filter", *back, "memory-accept", "sessions")
        )

    @property
    def source(self) -> Source | None:
        node = self.list.item
        return (
            self._trail[-1] if self._trail else Source(node.path, node.line) if node and node.path else None
        )

    def draw(self) -> None:
        overview = self.data
        if overview is None:
            self.list.show([], self.failure or "Reading…")
        elif self._listed != (listed := (overview, self.filter, frozenset(self._toggled))):
            self._listed = listed
            if self.filter:
                self.load("search", self._search)
            else:
                self.list.show(views.tree(overview, self._toggled), _EMPTY, rewind=bool(self._searched))
                self._searched = ""
        self._draw_note()

    async def _search(self) -> None:
        query = self.filter
        try:
            hits = await asyncio.to_thread(engine_of(self.cockpit).search, query, _HITS, typing=True)
        except CockpitError as error:
            self.list.show([], str(error))
            return
        if query == self.filter:
            fresh, self._searched = query != self._searched, query
            self._trail = [] if fresh else self._trail
            self.list.show([views.hit_node(hit) for hit in hits], self.or_no_match(""), rewind=fresh)
            self._draw_note()

    def _draw_note(self) -> None:
        overview, source = self.data, self.source
        self.list.caption(self.titled("Memory"), views.budget_words(overview) if overview else "")
        nodes: list[Node] = []
        if overview and source:
            brain, (path, line) = overview.brain, source
            note, entry = brain.note(path), brain.entries.get(path)
            links = self._outgoing = brain.outgoing(path)
            globs = entry.loaded.globs if entry and entry.loaded else ()
            name = shown(brain.workspace, path)
            self.reader.caption(
                name if len(name) < 50 else path.name, " ".join((entry.tier, *globs)) if entry else ""
            )
            node = self.list.item
            remark = node.text if node and node.is_finding and not self._trail else ""
            self.reader.show(source, lambda width: note_text(note, links, line, width, remark))
            nodes = views.link_nodes(overview, path, links)
        elif overview:
            key = self.cockpit.keys["memory-accept"]
            self.reader.caption("Always on")
            self.reader.show(None, lambda width: views.budget_text(overview, key, width))
        if not nodes and self.links.has_focus:
            self.set_focus(self.reader)
        self.links.display = bool(nodes)
        self.links.styles.height = min(len(nodes), max(1, self.size.height // 8)) + 2
        self.links.show(nodes)
        self.links.caption("Links and backlinks", self.links.position)
        self.on_resize()
        self.redraw_keys()

    def on_line_list_moved(self) -> None:
        self._trail = []
        self._draw_note()

    def _follow(self, path: Path | None, line: int | None = None) -> None:
        if path is None:
            self.cockpit.report("That link leads to no file.", ok=False)
        else:
            self._trail.append(Source(path, line))
            self._draw_note()

    def open(self) -> None:
        node = self.list.item
        if self.links.has_focus and self.links.item:
            self._follow(self.links.item.path, self.links.item.line)
        elif node and node.path is None:
            self._toggled ^= {node.key}
            self.draw()
        elif node and node.is_finding and not self._trail:
            self.cockpit.perform("edit")
        elif node:
            self.set_focus(self.reader)

    def on_linked(self, event: Linked) -> None:
        kind, _, value = event.link.partition(":")
        if kind == "link" and int(value) < len(self._outgoing):
            self._follow(self._outgoing[int(value)][1])
        elif kind == "top" and self.source:
            self._follow(self.source.path)

    def back(self) -> None:
        if self._trail:
            self._trail.pop()
            self._draw_note()
        elif self.focused is not self.list:
            self.set_focus(self.list)
        else:
            super().back()

    async def do_back(self) -> None:
        self._trail = self._trail[:-1]
        self._draw_note()

    async def do_accept(self) -> None:
        budget = await asyncio.to_thread(Budget, self.cockpit.workspace)
        question = f"Make {budget.tokens:,} tokens the limit for what every thread loads?"
        if await self.app.push_screen_wait(Notice("Accept the baseline", question, [("y", "accept")])):
            await asyncio.to_thread(budget.accept, self.board.now)
            self.cockpit.report(f"The baseline is {budget.tokens:,} tokens.")
            self.read_again()


PAGE = MemoryPage
