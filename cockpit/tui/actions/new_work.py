"""The one box that starts work, on a task that the user types or on a pending item."""

from collections.abc import Sequence

from msgspec.structs import replace
from textual.app import ComposeResult
from textual.containers import Horizontal

from cockpit.agents.registry import AGENTS
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.phrases import shorten
from cockpit.core.actions.start_work import Work, start_item, start_work
from cockpit.core.launch.plan import Launch
from cockpit.core.triage.records import Item
from cockpit.tui.actions.launch import launcher_for
from cockpit.tui.actions.lifecycle import new_session, settle_where_notes_live
from cockpit.tui.host import Host
from cockpit.widgets.canvas import Drawing
from cockpit.widgets.choice import LABEL, Choice
from cockpit.widgets.editor import Editor
from cockpit.widgets.spans import Span
from cockpit.widgets.text_line import TextLine

_NOTE = "It starts at once, and is named after its first words. Enter with no words only makes a session."


class TaskBox(Editor):
    AUTO_FOCUS = ""

    def __init__(self, hosts: Sequence[Host], chosen: Host, item: Item | None, *, worktree: bool) -> None:
        more = [("tab", "choices")]
        if item:
            title = f"Start work on “{shorten(item.title, 60)}”"
            super().__init__(title, "\n".join(item.lines), draft=f"item {item.id}", verb="start", more=more)
        else:
            super().__init__("What is the task?", draft="new task", note=_NOTE, verb="start", more=more)
        self._hosts = hosts
        self._workspace = Choice("Workspace", [host.name for host in hosts], hosts.index(chosen))
        self._worktree = Choice("Worktree", ("no", "a new one"), int(worktree))
        self._agent = Choice("Agent", [agent.title for agent in AGENTS.values()])
        self._model = TextLine(placeholder="its usual one", compact=True)

    def body(self) -> ComposeResult:
        yield from super().body()
        if self._hosts[1:]:
            yield self._workspace
        label = Drawing(lambda *_: [[Span(" Model", "dim")]])
        label.styles.width, self._model.styles.width = LABEL - 1, "1fr"
        yield from (self._worktree, self._agent, Horizontal(label, self._model, classes="bar"))

    def pressed(self, key: str) -> None:
        if key == "tab":
            self.focus_next()
        else:
            super().pressed(key)

    @property
    def host(self) -> Host:
        return self._hosts[self._workspace.index]

    @property
    def work(self) -> Work:
        agent, model = list(AGENTS)[self._agent.index], self._model.value.strip()
        return Work(self.text.strip(), worktree=bool(self._worktree.index), agent=agent, model=model)


async def _start(host: Host, work: Work, item: Item | None) -> Launch:
    if host.demo:
        raise CockpitError("In the demo nothing runs. This would start the task, and leave you on the board.")
    await settle_where_notes_live(host)
    if item is None:
        return await start_work(launcher_for(host), work)
    reworded = replace(item, lines=tuple(work.task.split("\n")))
    return await start_item(
        launcher_for(host), reworded, agent=work.agent, model=work.model, worktree=work.worktree
    )


async def new_work(app: Host, *, worktree: bool = False) -> None:
    item = app.page.pending_item
    hosts = (
        [app]
        if item
        else [host for host in app.hosts if host is app or not (host.failure or host.board.partial)]
    )
    box = TaskBox(hosts, app, item, worktree=worktree)
    if await app.push_screen_wait(box) is None:
        return
    host, work, selected = box.host, box.work, app.home.row
    if not work.task:
        await new_session(host, worktree=work.worktree)
        return
    # The box may be wanted for another task while this one starts.
    box.discard_draft()
    app.home.pick_new_session(is_expected=True)
    try:
        launch = await _start(host, work, item)
    except Exception:
        box.keep_draft()
        app.home.pick_new_session(is_expected=False)
        raise
    has_moved = (app.home.row and app.home.row.key) != (selected and selected.key)
    if launch.session and not has_moved:
        app.home.pick_when_listed(str(launch.session.path))
