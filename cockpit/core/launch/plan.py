"""The command line for each kind of launch. Planning starts nothing."""

import os
import re
import uuid
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from cockpit.agents.agent import Agent, Fork, FreshThread
from cockpit.agents.registry import AGENTS, USUAL_AGENT
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.phrases import as_typed, quotation, shorten
from cockpit.base.system.programs import shell_line
from cockpit.core.sessions.bindings import FORKS
from cockpit.core.sessions.places import Place, Places
from cockpit.core.sessions.pointer import pointer_age
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.standing import what_stands
from cockpit.core.sessions.standing_text import for_banking, told_within
from cockpit.core.sessions.survey import Survey


class Task(NamedTuple):
    """What a fresh thread is to start on at once."""

    text: str = ""
    model: str = ""
    is_new: bool = False
    """Whether the session has no record yet, so that there is nothing to catch up on."""


class Launch(Struct, frozen=True):
    kind: str
    """The kind of launch: "resume", "original", "bank" or "wrap-up"."""
    session: Session | None
    """The launch's session, or None when an unfiled thread is reopened."""
    thread: str
    title: str
    argv: tuple[str, ...]
    env: dict[str, str]
    cwd: Path
    tokens: int = 0
    """How much conversation the new process loads."""
    parent: str | None = None
    covers: float | None = None
    own_prompt: bool = False
    agent: Agent = USUAL_AGENT
    then: tuple[str, ...] = ()
    """The command that stores a fork's answer, where the fork cannot."""
    gone: Path | None = None
    """The folder in which it should have started."""
    told: str = ""
    """What a fresh thread's first prompt tells it of its session, where no hook does."""
    prompt: str = ""
    """The first prompt, which is also in `argv`."""
    model: str = ""
    needs_terminal: bool = True
    in_background: bool = False
    """Whether the launch belongs in the background even where a terminal can be opened."""
    in_front: bool = True
    """Whether the user asked to go to the thread, so that its new terminal may take the focus."""

    @property
    def gone_words(self) -> str:
        return f"{self.label} worked in {self.gone}, which is gone. It would start in {self.cwd} instead."

    @property
    def number(self) -> str:
        return self.session.id if self.session else ""

    @property
    def label(self) -> str:
        return self.session.label if self.session else self.title

    def as_json(self) -> dict[str, Any]:
        more = {"then": list(self.then)} if self.then else {}
        return {"argv": list(self.argv), "env": self.env, "cwd": str(self.cwd)} | more

    def as_shell_line(self) -> str:
        lines = (argv for argv in (self.argv, self.then) if argv)
        return "\n".join(
            shell_line(argv, self.env, str(self.cwd), powershell=os.name == "nt") for argv in lines
        )


def typed_command(survey: Survey, skill: str, number: str, thread: str) -> str:
    """What the user can type into the running thread itself to bank or wrap up."""
    agent, has_plugin = survey.threads.agent(thread), survey.filing.binding(thread).has_plugin
    in_words = f"Summarise this thread in a file, then run `cockpit {skill} {number} --entry FILE`"
    return agent.skill_command(survey.workspace, skill, number, has_plugin=has_plugin) or in_words


def _title(text: str) -> str:
    """A title without the characters to which cmd.exe, Windows Terminal or tmux give a meaning even in
    quotes.
    """
    return shorten(re.sub(r'["%!^;#`$\\{}]', "", as_typed(text)), 60)


def _environment(
    survey: Survey, session: Session | None, agent: Agent, earlier: str | None
) -> dict[str, str]:
    """A thread goes on in the account of the `earlier` one."""
    workspace, threads = survey.workspace, survey.threads
    env = ({"COCKPIT_SESSION": session.id} if session else {}) | {"COCKPIT_ROOT": str(workspace.root)}
    if home := os.environ.get("COCKPIT_HOME"):
        env["COCKPIT_HOME"] = os.path.abspath(home)
    path = threads.path(earlier) if earlier and threads.agent(earlier) is agent else None
    return env | agent.account_variables(workspace, path)


def _previous(survey: Survey, session: Session) -> str:
    thread = survey.current(session)
    if thread is None:
        raise CockpitError(
            f"Session {session.label} has not been started yet. `cockpit resume {session.id}` starts it."
        )
    thread = survey.threads.speaking(thread)
    path = survey.threads.path(thread)
    if path is None and thread in survey.threads.live:
        raise CockpitError(f"Nothing has been said in the thread of session {session.label} yet.")
    if path is None:
        folders = ", ".join(map(str, survey.workspace.claude_folders))
        raise CockpitError(
            f"The transcript of {session.label} ({thread}) has expired, or is not under {folders}. "
            "Resume it fresh from its bank log."
        )
    return thread


def _start_in(survey: Survey, place: Place, thread: str = "") -> tuple[Path, Path | None]:
    """The folder, and the one that is gone if it stands in for that. A thread goes on where it began."""
    root, began = survey.workspace.root, survey.threads.today(survey.threads.head(thread).cwd)
    if place.is_gone:
        return root, place.cwd
    is_there = os.path.isdir(began) and Places(survey).checkout_of(began) in (place.cwd, None)
    return Path(began) if is_there else place.cwd, None


def _runs_in_background(survey: Survey, thread: str | None) -> bool:
    if process := survey.threads.live.get(thread or ""):
        return bool(process.job)
    return survey.filing.binding(thread or "").in_background


def _reopening(survey: Survey, session: Session | None, thread: str, name: str, place: Place) -> Launch:
    agent, (cwd, gone) = survey.threads.agent(thread), _start_in(survey, place, thread)
    argv = agent.reopen(survey.workspace, thread, cwd=cwd).argv
    env, tokens = _environment(survey, session, agent, thread), survey.threads.tail(thread).tokens or 0
    return Launch(
        "original",
        session,
        thread,
        _title(name),
        tuple(argv),
        env,
        cwd,
        tokens,
        agent=agent,
        gone=gone,
        in_background=_runs_in_background(survey, thread),
    )


def with_prompt(survey: Survey, launch: Launch, prompt: str) -> Launch:
    """Give a thread that is being reopened a prompt. The user stays where they are."""
    command = launch.agent.reopen(survey.workspace, launch.thread, prompt, launch.cwd)
    return replace(launch, argv=tuple(command.argv), prompt=prompt, in_front=False)


def plan_unfiled(survey: Survey, thread: str, name: str) -> Launch:
    """Reopen a thread that belongs to no session. It stays unfiled."""
    if survey.threads.path(thread) is None:
        raise CockpitError(f"The transcript of “{name}” has expired.")
    return _reopening(survey, None, thread, name, Places(survey).of_thread(thread))


def plan_reopening(survey: Survey, thread: str) -> Launch:
    """Plan to reopen any one thread, which stays filed as it is."""
    owners = survey.filing.owners(thread)
    launch = plan_unfiled(survey, thread, owners[0].label if owners else survey.threads.head(thread).title)
    return replace(launch, env=launch.env | {"COCKPIT_SESSION": owners[0].id}) if owners else launch


def _record(survey: Survey, session: Session) -> str:
    """The session's record for a first prompt. It is short, since it goes on a command line."""
    last, age = session.last_bank, pointer_age(session)
    parts = {
        f"Its resume pointer ({age}):" if age else "Its resume pointer:": session.pointer,
        "Its last bank entry:": last.summary if last else "",
    }
    quoted = [f"{title}\n{quotation(text, 1000)}" for title, text in parts.items() if text]
    return "\n\n".join([*quoted, told_within(session, what_stands(session, survey.sessions), 4000)]).strip()


def _refuse_if_unsound(survey: Survey, session: Session) -> None:
    session.refuse_if_unreadable()
    survey.session(session.id)


def plan(survey: Survey, kind: str, session: Session, agent: str | None = None) -> Launch:
    """Plan a launch. Only a fresh thread can be another `agent`'s than the last."""
    if kind == "resume":
        return plan_fresh(survey, session, agent, Task())
    _refuse_if_unsound(survey, session)
    last, place = survey.threads.agent(survey.current(session) or ""), Places(survey).of(session)
    if agent and AGENTS[agent] is not last:
        raise CockpitError(f"Its last thread is {last.name}'s, so only a fresh thread can be {agent}'s.")
    if kind in FORKS:
        return _fork(survey, kind, session, place)
    return _reopening(survey, session, _previous(survey, session), session.label, place)


def plan_fresh(survey: Survey, session: Session, agent: str | None, task: Task) -> Launch:
    _refuse_if_unsound(survey, session)
    earlier, place = survey.current(session), Places(survey).of(session)
    chosen = AGENTS[agent] if agent else survey.threads.agent(earlier or "")
    thread, title = str(uuid.uuid4()), _title(session.label)
    env, (cwd, gone) = _environment(survey, session, chosen, earlier), _start_in(survey, place)
    record = _record(survey, session)
    fresh = FreshThread(thread, title, session.id, record, cwd, task.text, task.model, task.is_new)
    command = chosen.start(survey.workspace, fresh)
    return Launch(
        "resume",
        session,
        thread,
        title,
        tuple(command.argv),
        env,
        cwd,
        own_prompt=command.is_users_own,
        agent=chosen,
        gone=gone,
        told=command.told,
        prompt=command.prompt,
        model=task.model,
        in_background=bool(task.text) or _runs_in_background(survey, earlier),
        in_front=not task.text,
    )


def _fork(survey: Survey, kind: str, session: Session, place: Place) -> Launch:
    workspace, parent = survey.workspace, _previous(survey, session)
    tail, thread, title = survey.threads.tail(parent), str(uuid.uuid4()), f"{kind}-{session.id}"
    if not tail.turn:
        raise CockpitError(f"Nothing has been said in the thread of session {session.label} yet.")
    agent = survey.threads.agent(parent)
    standing = for_banking(session, survey.sessions)
    cwd, gone = _start_in(survey, place, parent)
    command = agent.fork(workspace, Fork(thread, title, session.id, kind, parent, tail.effort, standing, cwd))
    env = _environment(survey, session, agent, parent) | {"COCKPIT_ROLE": kind, "COCKPIT_PARENT": parent}
    return Launch(
        kind,
        session,
        thread,
        title,
        tuple(command.argv),
        env,
        cwd,
        tokens=tail.tokens or 0,
        parent=parent,
        covers=tail.last_active,
        own_prompt=command.is_users_own,
        agent=agent,
        then=command.then,
        gone=gone,
        prompt=command.prompt,
        needs_terminal=command.needs_terminal,
        in_background=_runs_in_background(survey, survey.current(session)),
        in_front=False,
    )
