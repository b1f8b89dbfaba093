"""The conversation with a model. An answer arrives in a thread, and the dialog looks in on it."""

import asyncio
import threading
import time
from collections.abc import Iterator
from functools import lru_cache
from weakref import WeakKeyDictionary

from textual import events
from textual.app import ComposeResult
from textual.geometry import Size
from textual.reactive import Reactive
from textual.widgets import Input

from cockpit.agents.llm.caller import Caller
from cockpit.base.files.errors import CockpitError
from cockpit.features.ask.conversation import Conversation, ModelAnswer, SuggestedAction
from cockpit.features.ask.sources import Cited
from cockpit.tui.actions import inspect
from cockpit.tui.host import Host, Source
from cockpit.widgets.dialog import Dialog, key_hints
from cockpit.widgets.line_list import LineList
from cockpit.widgets.reader import Reader
from cockpit.widgets.spans import Line, Span, cell, paragraphs, prose
from cockpit.widgets.text_line import TextLine

# They leave the page alone, so that several can be run one after the other.
_IN_PLACE = ("bank", "wrap-up", "resume", "original", "snooze", "allow", "cycle")
_LOOK_EVERY, _AFTER_A_KEY, _STILL_TYPING = 0.1, 0.03, 0.3
_KEYS = (("enter", "ask, open or run"), ("tab", "sources and actions"), ("ctrl+n", "new"), ("ctrl+j", "hide"))
_HINT = (
    "Answers come from a model that can read your sessions and propose actions. Each question spends tokens."
)


@lru_cache(maxsize=2048)
def _block(text: str, width: int) -> list[Line]:
    return list(prose(text, width))


def _wrapped(text: str, width: int) -> Iterator[Line]:
    """Line by line from a cache, since wrapping a long answer again for each new word would hold up keys."""
    block: list[str] = []
    fenced = False
    for line in text.split("\n"):
        block.append(line)
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if not fenced:
            yield from _block("\n".join(block), width)
            block = []
    yield from prose("\n".join(block), width) if block else ()


class OpenConversation:
    """Outlives the dialog, so that an answer goes on arriving while it is hidden."""

    def __init__(self) -> None:
        self.talk = Conversation()
        self.answers: list[ModelAnswer] = []
        self.failures: dict[int, str] = {}
        self.ran: set[SuggestedAction] = set()
        self.cancel = threading.Event()
        self.busy = False

    def start(self, app: Host, question: str) -> None:
        self.busy, self.cancel, self.ran = True, threading.Event(), set()
        self.answers.append(ModelAnswer(question))
        app.run_worker(self._wait(app, self.answers[-1], self.cancel), group="ask")

    async def _wait(self, app: Host, answer: ModelAnswer, cancel: threading.Event) -> None:
        failure = ""
        try:
            if app.demo:
                raise CockpitError("The demo calls no model. Ask in a workspace of your own.")
            await app.in_own_thread(lambda: self.talk.ask(Caller(app.workspace, "ask", cancel), answer))
        except (CockpitError, OSError) as error:
            failure = self.failures[len(self.answers) - 1] = str(error)
        except asyncio.CancelledError:
            cancel.set()  # the app is closing, and would otherwise wait for the model
            raise
        finally:
            self.busy = False
        if not (cancel.is_set() or any(isinstance(screen, Talk) for screen in app.screen_stack)):
            app.report(
                failure or f"The answer is ready: {app.keys['ask'] or 'ask'} shows it.", ok=not failure
            )

    def write(self, index: int, width: int) -> Iterator[Line]:
        answer = self.answers[index]
        yield from paragraphs(f"› {answer.question}", width, "key")
        yield from _wrapped(answer.text, width) if answer.text else ()
        for warning in answer.warnings:
            yield from paragraphs(warning, width, "warn")
        if index in self.failures:
            yield from paragraphs(self.failures[index], width, "alarm")


_conversations: WeakKeyDictionary[Host, OpenConversation] = WeakKeyDictionary()


class _Question(TextLine):
    # Its box never changes size, so a key need not lay out the dialog and paint the answer again.
    virtual_size = Reactive(Size(0, 0))


class Talk(Dialog[SuggestedAction]):
    def __init__(self, app: Host) -> None:
        super().__init__("Ask", [*_KEYS, ("escape", "stop or close")], "-dock -wide")
        self._cockpit = app
        self._reader = Reader(classes="")
        self._input = _Question(placeholder="Ask…", compact=True, select_on_focus=False)
        self._list: LineList[Cited | SuggestedAction] = LineList(
            self._draw, lambda item: item, quiet=True, classes=""
        )
        self._reader.can_focus = False
        self._shown: object = None
        self._follow = True
        self._typed_at = 0.0

    @property
    def _open(self) -> OpenConversation:
        return _conversations[self._cockpit]

    def body(self) -> ComposeResult:
        yield from (self._reader, self._list, self._input)

    def on_mount(self) -> None:
        self._look()
        self.set_focus(self._input)
        self.set_interval(_LOOK_EVERY, self._look_unless_typing)

    def _look_unless_typing(self) -> None:
        if time.monotonic() - self._typed_at > _STILL_TYPING:
            self._look()

    def on_input_changed(self) -> None:
        """A key must not find the answer being painted, so that is done when the next is furthest away."""
        self._typed_at = time.monotonic()
        self.set_timer(_AFTER_A_KEY, self._look)

    def focus_next(self, selector: object = "*") -> Input:
        """A dialog opens on the question, so that an Enter typed ahead can never run a proposal."""
        self.set_focus(self._input)
        return self._input

    def _draw(self, item: Cited | SuggestedAction, width: int) -> Line:
        left = min(44, width // 2)
        if isinstance(item, Cited):
            place = item.place(self._cockpit.workspace)
            return [
                cell(f"[{item.id}]", 6, "info"),
                cell(item.title, left),
                cell(f" {place}", width - left - 6, "dim"),
            ]
        mark = cell("sent", 6, "ok") if item in self._open.ran else cell("run", 6, "key")
        return [mark, cell(item.text, left, "bold"), cell(f" {item.why}", width - left - 6, "dim")]

    def _write(self, width: int) -> Iterator[Line]:
        ongoing = self._open
        if not ongoing.answers:
            yield from paragraphs(_HINT, width, "dim")
        for index in range(len(ongoing.answers)):
            yield from [[]] if index else ()
            yield from ongoing.write(index, width)
        if ongoing.answers and index not in ongoing.failures:
            last = ongoing.answers[-1]
            yield [Span(f"{last.doing}…" if ongoing.busy else last.model, "dim")]

    def _look(self) -> None:
        ongoing = self._open
        last = ongoing.answers[-1] if ongoing.answers else ModelAnswer("")
        state = (len(ongoing.answers), last.text, last.doing, ongoing.busy, self.app.size)
        if state == self._shown:
            return
        self._shown = state
        items: list[Cited | SuggestedAction] = [] if ongoing.busy else [*last.proposals, *last.sources]
        room = max(2, min(20, self.app.size.height - 5 - len(key_hints(self._keys, self.inner_width))))
        self._list.styles.height = listed = min(len(items), room // 2)
        self._reader.styles.height = room - listed
        self._list.show(items)
        self._reader.show(None, self._write)
        if self._follow:
            self._reader.press("end")

    def on_key(self, event: events.Key) -> None:
        if event.key == "escape" and self._open.busy and not self._open.cancel.is_set():
            self._open.cancel.set()
        elif event.key in ("up", "down", "pageup", "pagedown"):
            self._follow = False
            self._reader.press(event.key)
        else:
            return
        event.stop()
        event.prevent_default()

    def pressed(self, key: str) -> None:
        ongoing, question = self._open, self._input.value.strip()
        if key == "ctrl+j":
            self.answer(None)
        elif key == "ctrl+n":
            ongoing.cancel.set()
            _conversations[self._cockpit] = OpenConversation()
            self.set_focus(self._input)
        elif key == "tab":
            self.set_focus(self._list if self.focused is self._input and self._list.items else self._input)
        elif self.focused is self._list:
            self.on_line_list_chosen()
        elif question and not ongoing.busy:
            self._input.value, self._follow = "", True
            ongoing.start(self._cockpit, question)
        self._look()

    def on_line_list_chosen(self) -> None:
        item, app = self._list.item, self._cockpit
        if isinstance(item, Cited):
            app.run_worker(_open(app, item))
        elif item and item.action.id in _IN_PLACE:
            if item not in self._open.ran:
                self._open.ran.add(item)
                self._list.redraw()
                _run(app, item)
        elif item:
            self.answer(item)


async def _open(app: Host, cited: Cited) -> None:
    try:
        await inspect.source(app, Source(cited.path, cited.line))
    except (CockpitError, OSError) as error:
        app.report(str(error), ok=False)


def _run(app: Host, proposal: SuggestedAction) -> None:
    row = app.board.row(proposal.session)
    if proposal.session and row is None:
        # `perform` would fall back on whichever row is selected.
        app.report(f"Session {proposal.label} is gone.", ok=False)
    else:
        app.perform(proposal.action.id, row)


async def converse(app: Host, question: str) -> None:
    ongoing = _conversations.setdefault(app, OpenConversation())
    if question and ongoing.busy:
        app.report("The last question is still being answered.", ok=False)
    elif question:
        ongoing.start(app, question)
    if proposal := await app.push_screen_wait(Talk(app)):
        _run(app, proposal)
