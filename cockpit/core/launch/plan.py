"""The `claude` command line for each kind of launch. Planning starts nothing."""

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
from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.files.phrases import as_typed, shorten
from cockpit.base.system.programs import shell_line
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.bindings import FORKS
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

    @property
    def number(self) -> str:
        return self.session.id if self.session else ""

    @property
    def label(self) -> str:
        return self.session.label if self.session else self.title

    def as_json(self) -> dict[str, Any]:
        return {"argv": list(self.argv), "env": self.env, "cwd": str(self.cwd)}

    def as_shell_line(self) -> str:
        return shell_line(self.argv, self.env, str(self.cwd), powershell=os.name == "nt")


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


def _environment(workspace: Workspace, session: Session | None, claude_folder: Path) -> dict[str, str]:
    env = ({"COCKPIT_SESSION": session.id} if session else {}) | {"COCKPIT_ROOT": str(workspace.root)}
    if home := os.environ.get("COCKPIT_HOME"):
        env["COCKPIT_HOME"] = os.path.abspath(home)
    return env | command.folder_variables(claude_folder)


def _previous(survey: Survey, session: Session) -> tuple[str, Path, Path]:
    """The current thread, its Claude Code folder, and the folder it ran in."""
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
    return thread, claude_folder_of(path), _ran_in(survey, thread)


def _ran_in(survey: Survey, thread: str) -> Path:
    cwd = survey.threads.head(thread).cwd
    return Path(cwd) if os.path.isdir(cwd) else survey.workspace.root


def plan_unfiled(survey: Survey, thread: str, name: str) -> Launch:
    """Reopen a thread that belongs to no session. It stays unfiled."""
    workspace, path = survey.workspace, survey.threads.path(thread)
    if path is None:
        raise CockpitError(f"The transcript of “{name}” has expired.")
    argv, env = command.reopen_argv(workspace, thread), _environment(workspace, None, claude_folder_of(path))
    return Launch("original", None, thread, _title(name), tuple(argv), env, _ran_in(survey, thread))


def plan_reopening(survey: Survey, thread: str) -> Launch:
    """Any one thread, which stays filed as it is."""
    owners = survey.filing.owners(thread)
    launch = plan_unfiled(survey, thread, owners[0].label if owners else survey.threads.head(thread).title)
    return replace(launch, env=launch.env | {"COCKPIT_SESSION": owners[0].id}) if owners else launch


def plan(survey: Survey, kind: str, session: Session) -> Launch:
    if session.unreadable:
        raise FileError(session.path, session.problems[0].message)
    survey.session(session.id)
    if kind in FORKS:
        return _fork(survey, kind, session)
    workspace = survey.workspace
    title, tokens = _title(session.label), 0
    if kind == "original":
        thread, claude_folder, cwd = _previous(survey, session)
        argv, tokens = command.reopen_argv(workspace, thread), survey.threads.tail(thread).tokens or 0
    else:
        thread, cwd = str(uuid.uuid4()), workspace.root
        earlier = survey.threads.path(survey.current(session) or "")
        claude_folder = claude_folder_of(earlier) if earlier else workspace.claude_folders[0]
        prompt = own_prompt(workspace, "resume", session.id) or f"/cockpit:resume {session.id}"
        argv = command.start_argv(workspace, thread, title, prompt)
    env = _environment(workspace, session, claude_folder)
    return Launch(kind, session, thread, title, tuple(argv), env, cwd, tokens)


def _fork(survey: Survey, kind: str, session: Session) -> Launch:
    workspace = survey.workspace
    parent, claude_folder, cwd = _previous(survey, session)
    tail, thread, title = survey.threads.tail(parent), str(uuid.uuid4()), f"{kind}-{session.id}"
    if not tail.turn:
        raise CockpitError(f"Nothing has been said in the thread of session {session.label} yet.")
    own = own_prompt(workspace, kind, session.id)
    bank_only = kind == "bank" and not own
    prompt = own or f"/cockpit:{kind} {session.id}"
    argv = command.fork_argv(
        workspace, thread, title, prompt, parent=parent, effort=tail.effort, bank_only=bank_only
    )
    env = _environment(workspace, session, claude_folder) | {"COCKPIT_ROLE": kind, "COCKPIT_PARENT": parent}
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
    )
