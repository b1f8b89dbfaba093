"""The command line for each kind of launch. Planning starts nothing."""

import os
import re
import uuid
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from cockpit.agents.claude import command
from cockpit.agents.claude.locate import claude_folder_of
from cockpit.agents.claude.user_setup import command_files, user_command
from cockpit.agents.codex import command as codex
from cockpit.agents.codex.markers import opening
from cockpit.agents.transcript import CLAUDE, CODEX
from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.files.folders import drafts_folder
from cockpit.base.files.phrases import as_typed, quotation, shorten
from cockpit.base.system.programs import cockpit_argv, program_line, shell_line
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.bindings import FORKS
from cockpit.core.sessions.places import Place, Places
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey


class Launch(Struct, frozen=True):
    kind: str
    """ "resume", "original", "bank" or "wrap-up"."""
    session: Session | None
    """None when an unfiled thread is reopened."""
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
    agent: str = CLAUDE
    then: tuple[str, ...] = ()
    """The command that stores a fork's answer, where the fork cannot."""
    gone: Path | None = None
    """The folder in which it should have started."""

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


def own_prompt(workspace: Workspace, skill: str, number: str) -> str | None:
    """The user's own way to resume, bank or wrap up: from the config, or a command of that name."""
    config = workspace.config
    template = {"resume": config.resume, "bank": config.bank, "wrap-up": config.wrap_up}[skill]
    if not template and user_command(workspace, skill):
        template = f"/{skill} {{id}}"
    prompt = template.replace("{id}", number)
    return prompt if prompt and not prompt.startswith(f"/cockpit:{skill}") else None


def typed_command(survey: Survey, skill: str, number: str, thread: str) -> str:
    """What the user can type into the running thread itself to bank or wrap up."""
    if survey.threads.agent(thread) == CLAUDE:
        if prompt := own_prompt(survey.workspace, skill, number):
            return prompt
        if command_files(survey.workspace, skill):
            return f"/{skill} {number}"
        if survey.filing.binding(thread).has_plugin:
            return f"/cockpit:{skill} {number}"
    return f"Summarise this thread in a file, then run `cockpit {skill} {number} --entry FILE`"


def _title(text: str) -> str:
    """Without the characters to which cmd.exe, Windows Terminal or tmux give a meaning even in quotes."""
    return shorten(re.sub(r'["%!^;#`$\\{}]', "", as_typed(text)), 60)


def _environment(survey: Survey, session: Session | None, agent: str, earlier: str | None) -> dict[str, str]:
    """A thread goes on in the account of the `earlier` one."""
    workspace, threads = survey.workspace, survey.threads
    env = ({"COCKPIT_SESSION": session.id} if session else {}) | {"COCKPIT_ROOT": str(workspace.root)}
    if home := os.environ.get("COCKPIT_HOME"):
        env["COCKPIT_HOME"] = os.path.abspath(home)
    if agent == CODEX:
        return env | codex.folder_variables()
    path = threads.path(earlier) if earlier and threads.agent(earlier) == CLAUDE else None
    return env | command.folder_variables(claude_folder_of(path) if path else workspace.claude_folders[0])


def _previous(survey: Survey, session: Session) -> str:
    thread = survey.current(session)
    if thread is None:
        raise CockpitError(
            f"Session {session.label} has not been started yet. `cockpit resume {session.id}` starts it."
        )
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
    root, began = survey.workspace.root, survey.threads.head(thread).cwd
    if place.is_gone:
        return root, place.cwd
    is_there = os.path.isdir(began) and Places(survey).checkout_of(began) in (place.cwd, None)
    return Path(began) if is_there else place.cwd, None


def _reopening(survey: Survey, session: Session | None, thread: str, name: str, place: Place) -> Launch:
    agent, (cwd, gone) = survey.threads.agent(thread), _start_in(survey, place, thread)
    argv = (codex if agent == CODEX else command).reopen_argv(survey.workspace, thread)
    env, tokens = _environment(survey, session, agent, thread), survey.threads.tail(thread).tokens or 0
    return Launch(
        "original", session, thread, _title(name), tuple(argv), env, cwd, tokens, agent=agent, gone=gone
    )


def plan_unfiled(survey: Survey, thread: str, name: str) -> Launch:
    """Reopen a thread that belongs to no session. It stays unfiled."""
    if survey.threads.path(thread) is None:
        raise CockpitError(f"The transcript of “{name}” has expired.")
    return _reopening(survey, None, thread, name, Places(survey).of_thread(thread))


def plan_reopening(survey: Survey, thread: str) -> Launch:
    """Any one thread, which stays filed as it is."""
    owners = survey.filing.owners(thread)
    launch = plan_unfiled(survey, thread, owners[0].label if owners else survey.threads.head(thread).title)
    return replace(launch, env=launch.env | {"COCKPIT_SESSION": owners[0].id}) if owners else launch


def _record(session: Session) -> str:
    last = session.last_bank
    parts = {"Its resume pointer:": session.pointer, "Its last bank entry:": last.body if last else ""}
    return "\n\n".join(f"{title}\n{quotation(text, 2500)}" for title, text in parts.items() if text)


def plan(survey: Survey, kind: str, session: Session, agent: str | None = None) -> Launch:
    """Only a fresh thread can be another `agent`'s than the last."""
    if session.unreadable:
        raise FileError(session.path, session.problems[0].message)
    survey.session(session.id)
    workspace, earlier, place = survey.workspace, survey.current(session), Places(survey).of(session)
    last = survey.threads.agent(earlier or "")
    if kind != "resume" and agent not in (None, last):
        raise CockpitError(f"Its last thread is {last}'s, so only a fresh thread can be {agent}'s.")
    if kind in FORKS:
        return _fork(survey, kind, session, place)
    if kind == "original":
        return _reopening(survey, session, _previous(survey, session), session.label, place)
    thread, title, agent = str(uuid.uuid4()), _title(session.label), agent or last
    if agent == CODEX:
        # Codex runs commands in a login shell, which may have another PATH.
        cockpit = program_line([Path(word).as_posix() for word in cockpit_argv()])
        text = codex.RESUME.format(cockpit=cockpit, number=session.id, record=_record(session)).strip()
        argv = codex.start_argv(workspace, f"{opening(kind, session.id, thread)}\n{text}")
    else:
        prompt = own_prompt(workspace, "resume", session.id) or f"/cockpit:resume {session.id}"
        argv = command.start_argv(workspace, thread, title, prompt)
    env, (cwd, gone) = _environment(survey, session, agent, earlier), _start_in(survey, place)
    return Launch(kind, session, thread, title, tuple(argv), env, cwd, agent=agent, gone=gone)


def _fork(survey: Survey, kind: str, session: Session, place: Place) -> Launch:
    workspace, parent = survey.workspace, _previous(survey, session)
    tail, thread, title = survey.threads.tail(parent), str(uuid.uuid4()), f"{kind}-{session.id}"
    if not tail.turn:
        raise CockpitError(f"Nothing has been said in the thread of session {session.label} yet.")
    agent, own, then = survey.threads.agent(parent), None, []
    if agent == CODEX:
        os.makedirs(drafts_folder(), mode=0o700, exist_ok=True)
        draft = os.path.join(drafts_folder(), f"bank-{thread}.md")
        argv = codex.fork_argv(workspace, parent, f"{opening(kind, session.id, thread)}\n{codex.BANK}", draft)
        then = [*cockpit_argv(), kind, session.id, "--entry", draft]
    else:
        own = own_prompt(workspace, kind, session.id)
        prompt, bank_only = own or f"/cockpit:{kind} {session.id}", kind == "bank" and not own
        argv = command.fork_argv(
            workspace, thread, title, prompt, parent=parent, effort=tail.effort, bank_only=bank_only
        )
    env = _environment(survey, session, agent, parent) | {"COCKPIT_ROLE": kind, "COCKPIT_PARENT": parent}
    cwd, gone = _start_in(survey, place, parent)
    return Launch(
        kind,
        session,
        thread,
        title,
        tuple(argv),
        env,
        cwd,
        tokens=tail.tokens or 0,
        parent=parent,
        covers=tail.last_active,
        own_prompt=bool(own),
        agent=agent,
        then=tuple(then),
        gone=gone,
    )
