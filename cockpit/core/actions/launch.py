"""Resuming, banking or wrapping up a session in a terminal or the background, and seeing it through."""

import threading
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from msgspec.structs import replace

from cockpit.agents.agent import NoBackground
from cockpit.agents.records import Activity, Process
from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError, Declined
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.actions.prompter import Confirmation, Prompter, insist
from cockpit.core.board.records import BoardRow
from cockpit.core.launch import start
from cockpit.core.launch.background import start_in_background
from cockpit.core.launch.plan import Launch, plan, typed_command
from cockpit.core.launch.terminals import IN_PLACE, NoTerminal, choose_terminal, prefers_background
from cockpit.core.sessions.bindings import FORKS
from cockpit.core.sessions.places import remember_place
from cockpit.core.sessions.survey import Survey
from cockpit.core.sessions.thread_state import thread_state
from cockpit.core.sessions.unbanked import UnbankedCounter

_DOING = {"resume": "Resuming", "original": "Reopening", "bank": "Banking", "wrap-up": "Wrapping up"}
_NO_TERMINAL = "No terminal was found to open. Use tmux or set launch.terminal; --print shows the command."


def planned(
    survey: Survey, kind: str, number: str, *, force: bool = False, agent: str | None = None
) -> Launch:
    session = survey.session(number)
    if not force:
        start.refuse_if_open(survey, kind, session)
    return plan(survey, kind, session, agent)


async def accept_place(prompter: Prompter, survey: Survey, launch: Launch) -> None:
    """Work never moves to another branch in silence. A fork changes no files, so it moves nothing."""
    if not launch.gone:
        return
    prompter.report(launch.gone_words, "warning")
    await insist(prompter, Confirmation("Start it there?", launch.gone_words, "start it", unasked=True))
    if launch.session and launch.kind not in FORKS:
        remember_place(survey.workspace, launch.number, launch.cwd, survey.now)


def destination(row: BoardRow) -> Process | None:
    """The terminal in which a row wants the user. A wrap-up asks in plain words, so it waits when idle."""
    fork = row.fork_process
    waits = fork and (fork.needs_user or (row.fork == "wrap-up" and fork.activity is Activity.IDLE))
    return fork if waits and row.state.live != "needs-you" else row.process or fork


def doubt(survey: Survey, launch: Launch, number: str, verb: str = "") -> Confirmation | None:
    """Why the user might not want this launch."""
    session = survey.session(number)
    if launch.kind not in FORKS:
        state = thread_state(survey, survey.current(session))
        text = f"{session.label} may be open already. {state.evidence}"
        unsure = state.live in ("unknown", "working")
        return Confirmation("Open it anyway?", text, "open", unasked=True) if unsure else None
    large = launch.tokens >= survey.workspace.config.large_fork
    needless = launch.kind == "bank" and not UnbankedCounter(survey).of_session(session)
    if not (large or needless):
        return None
    return Confirmation(
        f"{verb or launch.kind.replace('-', ' ').capitalize()} {session.label}?",
        "Nothing is unbanked. "
        * needless
        + f"The fork loads {phrases.tokens(launch.tokens)} tokens, the whole thread. "
        "They cost less while the prompt cache is warm, and full price once it is not.",
        "fork it",
        unasked=None if large else True,
        by_hand=typed_command(survey, launch.kind, number, launch.parent or ""),
    )


@dataclass(frozen=True, slots=True)
class Launcher:
    """A failure is raised as a `CockpitError`, so that no later step of an action runs."""

    workspace: Workspace
    prompter: Prompter
    clock: Callable[[], float] = time.time
    stop: threading.Event = field(default_factory=threading.Event)
    """An event that ends any wait."""
    in_place: Callable[[list[str]], None] | None = None
    """A function that runs a command in the face's own terminal, when no other can be opened."""
    pretend: Callable[[str, Launch], Awaitable[object]] | None = None
    """A function that the demo calls in place of every launch."""
    unattended: bool = False
    """Whether nobody is there, so that no window may open and no fork may stay to ask."""

    async def survey(self) -> Survey:
        return await self.prompter.work(lambda: Survey(self.workspace, self.clock()))

    async def launch(
        self,
        kind: str,
        number: str,
        *,
        force: bool = False,
        wait: bool = True,
        ask: bool = True,
        verb: str = "",
        agent: str | None = None,
        behind: bool = False,
    ) -> Launch:
        survey, work = await self.survey(), self.prompter.work
        launch = await work(lambda: planned(survey, kind, number, force=force, agent=agent))
        if behind:
            launch = replace(launch, in_front=False)
        if not self._wants_background(launch):
            self._terminal()
        asking = ask and (kind in FORKS or not force)
        if asking and (question := await work(lambda: doubt(survey, launch, number, verb))):
            await insist(self.prompter, question)
        return await self.carry_out(survey, launch, force=force, wait=wait)

    def _terminal(self, why_needed: str = "") -> str:
        terminal = choose_terminal(self.workspace.config)
        if terminal == IN_PLACE and not self.in_place:
            raise CockpitError(f"{why_needed} {_NO_TERMINAL}".strip())
        return terminal

    def _wants_background(self, launch: Launch) -> bool:
        return launch.in_background or self.unattended or prefers_background(self.workspace.config)

    async def _in_background(self, survey: Survey, launch: Launch, force: bool) -> Launch:
        thread = await self.prompter.work(
            lambda: start_in_background(survey, launch, force=force, unattended=self.unattended)
        )
        return replace(launch, thread=thread)

    async def _start(self, survey: Survey, launch: Launch, force: bool) -> tuple[Launch, str]:
        """Start a launch where it belongs, or else in the other way. This also returns where that was."""
        why_needed = ""
        if self._wants_background(launch):
            try:
                return await self._in_background(survey, launch, force), "the background"
            except NoBackground as refusal:
                why_needed = f"{launch.title} cannot run in the background: {refusal}."
                if self.unattended:
                    raise CockpitError(why_needed) from refusal
        terminal = self._terminal(why_needed)
        if why_needed:
            self.prompter.report(f"{why_needed} It gets a terminal instead.", "warning")
        if terminal == IN_PLACE and self.in_place:
            self.in_place(start.runner_command(start.issue_ticket(survey, launch, force=force)))
            return launch, terminal
        try:
            await self.prompter.work(lambda: start.start_in_terminal(survey, launch, terminal, force=force))
        except NoTerminal as failure:
            config = self.workspace.config
            if why_needed or config.terminal != "auto" or config.terminal_command:
                raise
            try:
                launch, terminal = await self._in_background(survey, launch, force), "the background"
            except NoBackground:
                raise failure from None
            self.prompter.report(f"{failure}. {launch.title} runs in the background instead.", "warning")
        return launch, terminal

    async def carry_out(
        self, survey: Survey, launch: Launch, *, force: bool = False, wait: bool = True
    ) -> Launch:
        """Start a launch, and return it with its thread's real id once there is evidence that it worked."""
        prompter, stop, doing = self.prompter, self.stop, f"{_DOING[launch.kind]} {launch.label}"
        if self.pretend:
            await self.pretend(doing, launch)
            raise Declined
        await accept_place(prompter, survey, launch)
        launch, where = await self._start(survey, launch, force)
        if where == IN_PLACE:
            (stop := threading.Event()).set()
        elif wait:
            prompter.report(f"{doing}…", "progress")
        else:
            prompter.report(f"Opened {launch.title} in {where}.")
            return launch

        def asking(process: Process) -> None:
            # A bank opens behind, where nobody would see its question.
            prompter.report(f"The {launch.kind} of {launch.label} needs you in {process.place}.", "warning")

        outcome = await prompter.work(lambda: start.await_outcome(survey, launch, stop, asking))
        if not outcome.ok:
            raise CockpitError(outcome.message)
        prompter.report(outcome.message)
        return replace(launch, thread=survey.filing.binding(launch.thread).became or launch.thread)
