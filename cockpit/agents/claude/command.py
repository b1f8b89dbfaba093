"""The arguments and variables with which Claude Code starts, reopens or forks a thread."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from cockpit.agents.agent import FreshThread
from cockpit.agents.claude.markers import FOLDER_VARIABLE, without_markers
from cockpit.base.system.process import Deadline, Unfinished, run
from cockpit.base.workspace.workspace import Workspace

OLDEST_VERSION = (2, 1, 169)
"""Hooks with `args` came in 2.1.139, and --safe-mode in this one."""


def installed_version(workspace: Workspace) -> tuple[int, ...] | None:
    try:
        said = run(
            [*workspace.config.claude, "--version"], Deadline(10), env=without_markers(os.environ)
        ).text
    except Unfinished:
        return None
    found = re.search(r"(\d+)\.(\d+)\.(\d+) \(Claude Code", said)
    return tuple(map(int, found.groups())) if found else None


def _option(flag: str, value: str) -> list[str]:
    return [flag, value] if value else []


def _plugin_option(workspace: Workspace, cwd: Path | None, *, bank_only: bool = False) -> list[str]:
    """The skills are imported only here, since every hook and command loads this module."""
    from cockpit.agents.claude.skills import plugin_folder

    return ["--plugin-dir", str(plugin_folder(workspace, bank_only=bank_only, cwd=cwd))]


def _as_configured(workspace: Workspace, cwd: Path | None, *start: str, model: str = "") -> list[str]:
    """A model that was chosen for this thread goes last, where it overrides any other."""
    config = workspace.config
    argv = [*config.claude, *start, *_plugin_option(workspace, cwd)]
    argv += [*_option("--model", "" if model else config.model), *_option("--effort", config.effort)]
    return [*argv, *config.args, *_option("--model", model)]


def start_argv(workspace: Workspace, fresh: FreshThread, prompt: str) -> list[str]:
    naming = ("--session-id", fresh.thread, "--name", fresh.title)
    return with_prompt(workspace, _as_configured(workspace, fresh.cwd, *naming, model=fresh.model), prompt)


def reopen_argv(workspace: Workspace, thread: str, cwd: Path | None) -> list[str]:
    return _as_configured(workspace, cwd, "--resume", thread)


def with_prompt(workspace: Workspace, argv: Sequence[str], prompt: str) -> list[str]:
    """Add a prompt to a command. It goes first, since an option may take any number of values, and a lone
    word gets a space, since it could be a subcommand.
    """
    after = len(workspace.config.claude)
    if re.fullmatch(r"[a-z-]+", prompt):
        prompt += " "
    return [*argv[:after], prompt, *argv[after:]]


def fork_argv(
    workspace: Workspace,
    thread: str,
    title: str,
    prompt: str,
    *,
    parent: str,
    effort: str,
    bank_only: bool,
    cwd: Path | None,
) -> list[str]:
    """A `bank_only` fork may do nothing but bank, and so never has to ask."""
    argv = [*workspace.config.claude, prompt, "--resume", parent, "--fork-session"]
    argv += ["--session-id", thread, "--name", title]
    argv += _plugin_option(workspace, cwd, bank_only=bank_only)
    # A fork inherits its parent's model but not its effort, and the prompt cache depends on both.
    argv += [*_option("--effort", effort if effort.isalpha() else ""), *workspace.config.args]
    return [*argv, *_option("--permission-mode", "dontAsk" if bank_only else "")]


def folder_variables(claude_folder: Path) -> dict[str, str]:
    # Naming the default folder is not harmless: it moves the place where Claude Code looks for its login.
    named = claude_folder != Path.home() / ".claude" or os.environ.get(FOLDER_VARIABLE)
    return {FOLDER_VARIABLE: str(claude_folder)} if named else {}


def thread_variables(argv: Sequence[str]) -> dict[str, str]:
    """What the thread that `argv` starts needs besides its terminal's variables."""
    # The time-out of a plugin's hook does not raise the 1.5 seconds that hooks get when a thread ends.
    patience = "CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS"
    # Claude Code puts a plugin's programs on the PATH of its Bash tool, but not of its PowerShell tool.
    programs = os.path.join(argv[argv.index("--plugin-dir") + 1], "bin")
    return {
        patience: os.environ.get(patience, "10000"),
        "PATH": os.pathsep.join([programs, *os.get_exec_path()]),
    }
