"""The record in which a feature declares all that it adds to Cockpit. Each has one, in its `feature.py`.

Every start reads all the records, so they import nothing heavy, and name their code with `imported_later`.
"""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar, cast

from cockpit.base.files.errors import CockpitError

if TYPE_CHECKING:
    from cockpit.agents.llm.caller import Caller
    from cockpit.base.workspace.job_settings import JobSettings
    from cockpit.base.workspace.workspace import Workspace
    from cockpit.core.actions.findings import Finding
    from cockpit.core.board.records import BoardRow
    from cockpit.core.sessions.survey import Survey
    from cockpit.tui.host import Host

P = TypeVar("P")
WhyNot = Callable[["BoardRow"], str | None]

# The headings under which the help lists actions.
RUN, KEEP, LOOK, OPEN, APP = "Run sessions", "Keep sessions", "Look around", "Screens", "App"
CARDS = "packet"
"""The decision card in Triage. While it has the focus, its keys come before those of the list."""
STANDING_TAB = "standing"
"""A session's Standing tab. While it is shown, its keys come before the others."""


class Action(NamedTuple):
    """Something that a key can do. Make one with `on_row`, `on_app` or `ScreenPart.action`."""

    id: str
    key: str
    label: str
    help: str
    group: str
    run: Callable[["Host", "BoardRow | None"], Awaitable[object]]
    why_not: WhyNot | None = None
    """For an action on a row, this says why it cannot be done to a given row."""
    page: str = ""
    """The one page on which the action's key works, or "" if it works on all."""


def on_row(
    name: str,
    key: str,
    label: str,
    text: str,
    group: str,
    why_not: WhyNot,
    handler: Callable[["Host", "BoardRow"], Awaitable[object]],
) -> Action:
    """An action on the selected row."""

    async def run(app: "Host", row: "BoardRow | None") -> None:
        if row is None:
            raise CockpitError("No session is selected.")
        if reason := why_not(row):
            raise CockpitError(reason)
        await handler(app, row)

    return Action(name, key, label, text, group, run, why_not)


def on_app(
    name: str, key: str, label: str, text: str, group: str, handler: Callable[["Host"], Awaitable[object]]
) -> Action:
    """An action that needs no row."""
    return Action(name, key, label, text, group, lambda app, _: handler(app))


@dataclass(frozen=True)
class ScreenPart(Generic[P]):
    """One part of one of the six screens. The action with the same id opens it."""

    screen: str
    id: str
    key: str
    name: str
    help: str
    make_page: Callable[[], P]

    def action(
        self,
        name: str,
        key: str,
        label: str,
        text: str,
        handler: Callable[[P], Awaitable[object]],
        *,
        place: str = "",
    ) -> Action:
        """An action that works only on this part's page, or only in one `place` on it."""
        return Action(
            name, key, label, text, "", lambda app, _: handler(cast("P", app.page)), page=place or self.id
        )


class CommandPlace(NamedTuple):
    """A command, its heading in the help, and the module that has a function of its name."""

    name: str
    heading: str
    module: str


class JobRun(NamedTuple):
    """What a job is given when it runs."""

    settings: "JobSettings"
    caller: "Caller"
    """This calls models, and holds the workspace."""
    save: Callable[[str], None]
    """This writes the job's draft, in place of what it saved before."""


class ReadyJob(NamedTuple):
    """A job that needs only its name in the config."""

    name: str
    cron: str
    about: str
    run: Callable[[JobRun], None]


class Untrusted(NamedTuple):
    """What a workspace's files ask a feature to run, and the user has not accepted."""

    topic: str
    values: dict[str, Any]
    """What is remembered once the user accepts."""
    shown: dict[str, Any]


class Feature(NamedTuple):
    commands: Sequence[CommandPlace] = ()
    parts: Sequence[ScreenPart[Any]] = ()
    actions: Sequence[Action] = ()
    jobs: Sequence[ReadyJob] = ()
    findings: "Callable[[Survey, bool], Iterable[Finding]] | None" = None
    """This gives today's risks. If its second argument is true, it adds the findings that can wait."""
    forget: "Callable[[Workspace, str], None] | None" = None
    """This removes a thread's words from what the feature stores."""
    untrusted: "Callable[[Workspace], Untrusted] | None" = None
    demo: "Callable[[Workspace, float], None] | None" = None
    """This adds the feature's share to the demo's workspace, as it stands at the given time."""
