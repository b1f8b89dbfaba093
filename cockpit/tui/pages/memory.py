"""The Memory page shows the notes by layer, follows their links, and searches as you type."""

import asyncio
import time
from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.widget import Widget

from cockpit.base.files.errors import CockpitError
from cockpit.core.sessions.survey import Survey
from cockpit.features.memory.findings import accept_baseline
from cockpit.features.memory.links import Link
from cockpit.features.memory.overview import Overview
from cockpit.features.memory.places import shown
from cockpit.features.memory.recall.hits import Hit
from cockpit.tui.actions.launch import go_to_thread
from cockpit.tui.actions.prompter import DialogPrompter
from cockpit.tui.actions.recall import FILTERS, engine_of, refresh_conversations, search
from cockpit.tui.host import Source
from cockpit.tui.loader import Loader
from cockpit.tui.pages.report import ReportPage
from cockpit.tui.views import memory as views
from cockpit.tui.views.detail import exchange_lines
from cockpit.tui.views.memory import Node
from cockpit.tui.views.note import note_text
from cockpit.widgets.canvas import Drawing
from cockpit.widgets.dialog import key_name
from cockpit.widgets.line_list import LineList
from cockpit.widgets.messages import Linked
from cockpit.widgets.reader import Reader
from cockpit.widgets.spans import Line, Span

_EMPTY = (
    "No memory yet. Press {remember} to keep a note. "
    "Cockpit reads CLAUDE.md, .claude/rules, Claude Code's memory folder, memory/ and vaults."
)
_HITS = 40
_MANY = 500


class MemoryPage(ReportPage[Overview]):
    NAME = "memory"
    EMPTY_HINTS = ("remember", "sessions")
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
        self._hits: Loader[tuple[str, float], list[Hit]] = Loader(
            lambda: self.cockpit,
            lambda wanted: search(self.cockpit, wanted[0], _HITS),
            self._found,
        )
        self._talk: Loader[int, None] = Loader(
            lambda: self.cockpit, lambda _: refresh_conversations(self.cockpit), self._search_again, rest=10
        )
        self._search_bar = Drawing(self._draw_search_bar, classes="bar")

    def body(self) -> ComposeResult:
        yield from (self._search_bar, self._split)

    def _draw_search_bar(self, *_: int) -> list[Line]:
        words = (
            Span(self.filter, "bold", "filter")
            if self.filter
            else Span("Search notes and conversations", "dim", "filter")
        )
        busy = "  reading conversations…" if self.filter and self._talk.key is None else ""
        return [[Span(f" {self.cockpit.keys['filter']} ", "key", "filter"), words, Span(busy, "dim")]]

    def filter_place(self) -> Widget:
        return self._search_bar

    def on_resize(self) -> None:
        """A tree needs height more than width, so the panes stay side by side for longer than elsewhere."""
        beside, broad = self.size.width >= 76, self.size.width >= 130
        self._split.styles.layout = "horizontal" if beside else "vertical"
        self._note.display = not self._is_empty
        if self._is_empty or not beside:
            self.list.styles.width = "1fr"
        else:
            self.list.styles.width = "42%" if broad else "50%"

    @property
    def _is_empty(self) -> bool:
        return self.data is not None and not (self.data.memory.entries or self.list.items or self.filter)

    def on_mount(self) -> None:
        self.set_interval(self.REST, self._look_again)

    def _look_again(self) -> None:
        """The board does not change when a note does. A large memory is looked at less often."""
        rested = time.monotonic() - self.reading.read_at > max(self.REST, 10 * self.reading.took)
        if self.is_current and self._filter_box is None and self.data and rested:
            self.read_again()

    def read(self, survey: Survey) -> Overview:
        engine = engine_of(self.cockpit)
        if self.data is None and len(engine.memory.entries) > _MANY:
            self.cockpit.call_later(self.call_after_refresh, self.read_again)
            return Overview.of_names(engine.memory)
        # Embedding waits until there is something on the screen.
        engine.refresh(patience=1 if self.data and self.data.is_whole else 0)
        return Overview.of(engine.memory)

    def hints(self) -> tuple[str, ...]:
        back = ["memory-back"] if self._trail else []
        return (
            self.EMPTY_HINTS
            if self._is_empty
            else ("go", "edit", "remember", *back, "memory-accept", "sessions")
        )

    @property
    def source(self) -> Source | None:
        node = self.list.item
        if self._trail:
            return self._trail[-1]
        return Source(node.path, node.line) if node and node.path else None

    def draw(self) -> None:
        overview = self.data
        if overview is None:
            self.list.show([], self.empty_text(""))
        elif self._listed != (listed := (overview, self.filter, frozenset(self._toggled))):
            self._listed = listed
            if self.filter:
                self._talk.want(self.cockpit.edition)
                self._search_again()
            else:
                empty = _EMPTY.format(remember=key_name(self.cockpit.keys["remember"]))
                self.list.show(views.tree(overview, self._toggled), empty, rewind=bool(self._searched))
                self._searched = ""
        self._search_bar.redraw()
        self._draw_note()

    def _search_again(self) -> None:
        if self.filter:
            self._hits.want((self.filter, time.monotonic()))
        self._search_bar.redraw()

    def _found(self) -> None:
        query, hits = self._hits.key[0] if self._hits.key else "", self._hits.value or []
        if self._hits.failure:
            self.list.show([], self._hits.failure)
        elif query == self.filter:
            fresh, self._searched = query != self._searched, query
            self._trail = [] if fresh else self._trail
            self.list.show(
                [views.hit_node(hit) for hit in hits],
                f"{self.or_no_match('')} A search can be narrowed with {FILTERS}",
                rewind=fresh,
            )
            self._draw_note()

    def _draw_note(self) -> None:
        overview, source = self.data, self.source
        self.list.caption(self.titled("Notes"), views.budget_words(overview) if overview else "")
        nodes: list[Node] = []
        if self.list.item and (hit := self.list.item.said):
            self.reader.caption(views.place_of(hit), "enter goes to the thread")
            self.reader.show(hit, lambda width: exchange_lines(hit.exchange, width, hit.passage.text))
        elif overview and source:
            memory, (path, line) = overview.memory, source
            note, entry = memory.note(path), memory.entries.get(path)
            links = self._outgoing = memory.outgoing(path) if overview.is_whole else []
            globs = entry.loaded.globs if entry and entry.loaded else ()
            name = shown(memory.workspace, path)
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
        elif node and node.said:
            self.cockpit.perform("memory-thread")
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

    async def do_thread(self) -> None:
        said = self.list.item.said if self.list.item else None
        if not (said and said.thread):
            raise CockpitError("Search first, and select something that was said.")
        await go_to_thread(self.cockpit, said.thread)

    async def do_accept(self) -> None:
        await accept_baseline(DialogPrompter(self.cockpit), await asyncio.to_thread(self.cockpit.survey))
        self.read_again()
