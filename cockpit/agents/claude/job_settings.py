"""This module gives a background job the variables that a terminal would have given it.

A job inherits those of Claude Code's supervisor, which has them from whatever started it. Settings can add
a variable or change one, but cannot take one away.
"""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import psutil

from cockpit.agents.agent import Job, NoBackground
from cockpit.agents.claude.live import is_alive
from cockpit.agents.claude.markers import without_markers
from cockpit.agents.claude.user_setup import parse_settings, read_settings, settings_files
from cockpit.base.files.atomic import write_bytes
from cockpit.base.files.dates import timestamp
from cockpit.base.files.phrases import at_most
from cockpit.base.files.secrets import find_secrets
from cockpit.base.files.text import read_document
from cockpit.base.workspace.workspace import Workspace

# These describe a window, a shell or a login, or Claude Code sets them. They say nothing of a project.
_INCIDENTAL = re.compile(
    r"""_ | (OLD)?PWD | SHLVL | COLUMNS | LINES | PS\d | PROMPT\w* | LS_?COLORS | (GPG_|SSH_)?TTY | STY
    | WINDOW(ID)? | (COLOR)?TERM(_\w+|INFO\w*)? | COLORFGBG | (FORCE|NO)_COLOR | LC_TERMINAL\w* | LC_CTYPE
    | SSH_(CLIENT|CONNECTION)
    | (TMUX|ZELLIJ|WEZTERM|KITTY|ITERM|WT|GNOME_TERMINAL|VTE|KONSOLE|ALACRITTY)(_\w+)?
    | (GHOSTTY|PTYXIS|XTERM|VSCODE|STARSHIP|ATUIN|DIRENV|XDG_SESSION|XDG_ACTIVATION|XPC|TEXTUAL|_P9K|P9K)_\w+
    | __CF\w+ | SECURITYSESSIONID | SESSIONNAME | DESKTOP_STARTUP_ID | SYSTEMD_EXEC_PID | JOURNAL_STREAM
    | INVOCATION_ID | AI_AGENT | COREPACK_ENABLE_AUTO_PIN | NoDefaultCurrentDirectoryInExePath
    | BUN_ENABLE_CRASH_REPORTING | CLAUDE_BG_\w+ | CLAUDE_CODE_(PERSONS|LAUNCHED|OWN|STARTER)_\w+""",
    re.VERBOSE | re.IGNORECASE,
)
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH(?!_SOCK|ORITY)|HEADERS", re.IGNORECASE)


def _supervisors_variables(claude_folder: Path) -> dict[str, str] | None:
    """This gives None if no supervisor runs, so that the next one will have the caller's variables."""
    lock = read_settings(claude_folder / "daemon.lock")
    pid = lock.get("pid")
    if not (
        isinstance(pid, int) and is_alive(pid, timestamp(lock.get("startedAt")), str(lock.get("procStart")))
    ):
        return None
    try:
        return without_markers(psutil.Process(pid).environ())
    except psutil.Error:
        raise NoBackground("the variables of Claude Code's background service cannot be read") from None


def _refusal(names: Sequence[str], fault: str) -> NoBackground:
    listed = ", ".join(at_most(sorted(names), 4))
    return NoBackground(f"Claude Code's background service was started elsewhere, and {fault}: {listed}")


def missing_variables(
    workspace: Workspace, job: Job, claude_folder: Path, wanted: Mapping[str, str]
) -> dict[str, str]:
    """This gives those of the `wanted` variables that the job would not inherit."""
    inherited = _supervisors_variables(claude_folder)
    if inherited is None:
        return {}
    # The user's settings override a terminal's variables too.
    files = [claude_folder / "settings.json", *settings_files(workspace, job.cwd)[1:]]
    configured = [read_settings(path).get("env") for path in files]
    settled = {*job.env, *(name for env in configured if isinstance(env, dict) for name in env)}
    differing = [
        name
        for name in {*inherited, *wanted} - settled
        if inherited.get(name) != wanted.get(name) and not _INCIDENTAL.fullmatch(name)
    ]
    if foreign := [name for name in differing if name not in wanted]:
        raise _refusal(foreign, "would pass on variables that are not set here")
    secret = [name for name in differing if _SECRET_NAME.search(name) or any(find_secrets(wanted[name]))]
    if secret:
        raise _refusal(secret, "lacks secrets that Cockpit will not write to a file")
    return {name: wanted[name] for name in differing}


def settings_path(workspace: Workspace, job: Job) -> Path:
    """A session's jobs share a file, so that none is left over. A stopped job reads it again on waking."""
    owner = job.env.get("COCKPIT_SESSION") or job.thread
    return workspace.state / "job-settings" / f"{owner}-{job.env.get('COCKPIT_ROLE', 'thread')}.json"


def write_settings(path: Path, job: Job, variables: Mapping[str, str], users_own: str) -> None:
    """`users_own` is the value of a `--settings` among the user's arguments, which this file replaces."""
    settings: dict[str, Any] = {}
    if users_own.lstrip().startswith("{"):
        settings = parse_settings(Path("launch.args"), users_own)
    elif users_own:
        settings = parse_settings(job.cwd / users_own, read_document(job.cwd / users_own).text)
    settings["env"] = {**variables, **settings.get("env", {})}
    # With any other isolation, the job is told to enter a worktree, commit and push without asking.
    settings["worktree"] = {**settings.get("worktree", {}), "bgIsolation": "none"}
    write_bytes(path, json.dumps(settings, indent=2).encode(), durable=False, mode=0o600)
