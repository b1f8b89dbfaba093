"""Recall from any screen: a query, its results as they come, and the best passage of each."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterator
from typing import Any, cast
from weakref import WeakKeyDictionary

from textual import events
from textual.app import ComposeResult

from cockpit.base.files.errors import CockpitError
from cockpit.features.memory.places import shown
from cockpit.features.memory.recall.engine import Recall
from cockpit.features.memory.recall.hint import model_hint
from cockpit.features.memory.recall.hits import Hit, best_of_all, typed_filters
from cockpit.tui.actions import inspect
from cockpit.tui.actions.launch import go_to_thread
from cockpit.tui.host import Host, Source
from cockpit.tui.views.detail import exchange_lines
from cockpit.tui.views.memory import hit_node, node_line, place_of
from cockpit.tui.views.note import note_text
from cockpit.widgets.dialog import Dialog
from cockpit.widgets.line_list import LineList
from cockpit.widgets.reader import Reader
from cockpit.widgets.spans import Line, Span, cell, prose, width_of
from cockpit.widgets.text_line import TextLine

_HITS = 20
FILTERS = "session:32, speaker:you, since:2026-03-01 or until:2026-03-31."
_HINT = "Searches your notes, bank entries and conversations. Narrow it with " + FILTERS
_engines: WeakKeyDictionary[Host, Recall] = WeakKeyDictionary()


def engine_of(app: Host) -> Recall:
    """One for the app's lifetime, so that the model and the vectors are loaded once."""
    return _engines.setdefault(app, Recall(app.workspace, clock=app.builder.clock))


def search(app: Host, typed: str, limit: int, *, talk: bool = True) -> list[Hit]:
    query, only = typed_filters(typed, app.board.now)
    return engine_of(app).search(query, limit, typing=typed.endswith(query), talk=talk, only=only)


def _search_all(app: Host, typed: str, talk: bool, is_wanted: Callable[[], bool]) -> list[Hit]:
    """A filter such as `session:32` is an error only if it fits none of the workspaces."""
    found, errors = {}, []
    for host in app.covered:
        if not is_wanted():
            return []
        try:
            found[host.name] = search(host, typed, _HITS, talk=talk)
        except CockpitError as error:
            errors.append(error)
    if not found:
        raise errors[0]
    return best_of_all(typed_filters(typed, app.board.now)[0], found, _HITS)


def _hit_line(hit: Hit, width: int) -> Line:
    whose = [Span(f"{hit.workspace}  ", "accent")] if hit.workspace else []
    return [*whose, *node_line(hit_node(hit), width - width_of(whose))]


def refresh_conversations(app: Host) -> None:
    def progress(*_: int) -> None:
        if app.stopping.is_set():
            raise CockpitError("Stopped.")

    engine_of(app).refresh_conversations(progress)


class RecallDialog(Dialog[Hit]):
    def __init__(self, app: Host) -> None:
        super().__init__(
            f"Recall in {app.only or 'all workspaces'}" if app.name else "Recall",
            [("enter", "open"), ("ctrl+t", "notes only"), ("escape", "close")],
            "-wide",
        )
        self._cockpit, self._transcripts = app, True
        self._input = TextLine(placeholder="What do we know about…", compact=True, select_on_focus=False)
        self._list: LineList[Hit] = LineList(
            _hit_line,
            lambda hit: (hit.workspace, hit.path, hit.passage.anchor),
            classes="",
        )
        self._passage = Reader(classes="pane")
        self._list.can_focus = self._passage.can_focus = False
        self._shown_for: tuple[str, bool] | None = None
        self._indexed, self._is_reading = asyncio.Event(), True

    def body(self) -> ComposeResult:
        room = max(6, min(22, self.app.size.height - 7))
        self._list.styles.height, self._passage.styles.height = room * 2 // 5, room - room * 2 // 5
        self._list.show([], _HINT)
        yield from (self._input, self._list, self._passage)

    def _start(self, work: Callable[[], Awaitable[None]]) -> None:
        """Run the work in the background, in place of any earlier run of it."""
        self.run_worker(cast("Any", work), group=work.__name__, exclusive=True)

    def on_mount(self) -> None:
        self._start(self._refresh)
        self._start(self._refresh_talk)

    async def _refresh_talk(self) -> None:
        for host in self._cockpit.covered:
            with contextlib.suppress(CockpitError):
                await asyncio.to_thread(refresh_conversations, host)
        self._is_reading = False
        self.on_input_changed()

    async def _refresh(self) -> None:
        """Index the words first, which is quick, and then the vectors, a little at a time while
        this is open.
        """
        engines, patience = list(map(engine_of, self._cockpit.covered)), 0
        try:
            while engines:
                for engine in engines:
                    await asyncio.to_thread(engine.refresh, patience)
                engines = [engine for engine in engines if engine.unembedded]
                self._indexed.set()
                self.on_input_changed()
                patience = 2
        except CockpitError as error:
            self._list.show([], str(error))

    def on_input_changed(self) -> None:
        self._start(self._search)

    async def _search(self) -> None:
        if not self._indexed.is_set():
            self._list.show([], "Indexing…")
            await self._indexed.wait()
        query, engine = self._input.value, engine_of(self._cockpit)
        try:
            hits = await asyncio.to_thread(
                _search_all, self._cockpit, query, self._transcripts, lambda: self._input.value == query
            )
            empty = "Nothing found." if query.strip() else engine.warning or _HINT
        except CockpitError as error:
            hits, empty = [], str(error)
        if self._input.value != query:
            return
        fresh, self._shown_for = self._shown_for != (query, self._transcripts), (query, self._transcripts)
        self._list.show(hits, empty, rewind=fresh)
        self.on_line_list_moved()

    def on_line_list_moved(self) -> None:
        hit = self._list.item
        engine = engine_of(self._cockpit.host_named(hit.workspace) if hit else self._cockpit)

        def write(width: int) -> Iterator[Line]:
            if hit and hit.thread:
                yield from exchange_lines(hit.exchange, width, hit.passage.text)
            elif hit and hit.passage.line == 1:
                yield from note_text(engine.memory.note(hit.path), [], None, width)
            elif hit:
                yield from [[cell(hit.passage.heading, width, "bold")]] if hit.passage.heading else []
                yield from prose(hit.passage.text, width)

        place = ""
        if hit:
            place = place_of(hit) if hit.thread else f"{shown(engine.workspace, hit.path)}:{hit.passage.line}"
        how = "words and meaning" if engine.by_meaning else "words"
        if self._transcripts:
            how += ", reading conversations…" if self._is_reading else ", with conversations"
        self._passage.caption(place if len(place) < self.inner_width - 6 else place.rpartition("/")[2], how)
        self._passage.show(hit, write)

    def on_key(self, event: events.Key) -> None:
        if event.key in ("up", "down", "pageup", "pagedown"):
            event.stop()
            (self._passage if event.key.startswith("page") else self._list).press(event.key)

    def pressed(self, key: str) -> None:
        if key == "ctrl+t":
            self._transcripts = not self._transcripts
            self.on_input_changed()
        else:
            self._start(self._choose)

    async def _choose(self) -> None:
        # Enter may come before the results of the last letters do.
        if self._shown_for != (self._input.value, self._transcripts):
            await self._search()
        if self._list.item:
            self.answer(self._list.item)

    def on_line_list_chosen(self) -> None:
        self.pressed("enter")


async def recall(app: Host) -> None:
    hit = await app.push_screen_wait(RecallDialog(app))
    if not app.demo and (hint := await asyncio.to_thread(model_hint, engine_of(app))):
        app.report(hint)
    if hit and hit.thread:
        await go_to_thread(app.host_named(hit.workspace), hit.thread)
    elif hit:
        await inspect.source(app.host_named(hit.workspace), Source(hit.path, hit.passage.line))
