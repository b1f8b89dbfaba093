"""What tells a process which thread started it, and Cockpit's hooks from others'. Hooks import this."""

from __future__ import annotations

import os
from collections.abc import Mapping

from cockpit.agents.claude.jobs import job_variables

FOLDER_VARIABLE = "CLAUDE_CONFIG_DIR"
SCRIPTED = "sdk-cli"
"""The entry point of `claude -p`."""
SDK = "sdk-"
"""This opens the entry point of every thread that a program starts, `claude -p` included."""

# A `claude` that inherits these takes itself for a child of another thread, and may write no transcript.
_MARKERS = (
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_JOB_DIR",
    "CLAUDE_PID",
    "CLAUDE_PROJECT_DIR",
    "CODEX_THREAD_ID",
    "COCKPIT_SESSION",
    "COCKPIT_ROLE",
    "COCKPIT_PARENT",
)
_CARRIED = (
    *("PATH", "COCKPIT_HOME", "CODEX_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"),
    *("GSTACK_STATE_ROOT", "GSTACK_HOME", "GSTACK_STATE_DIR", "GSTACK_PROJECT_SLUG"),
    *("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "NODE_EXTRA_CA_CERTS"),
    *("CLAUDE_CODE_USE_BEDROCK", "AWS_PROFILE", "AWS_REGION"),
    *("CLAUDE_CODE_USE_VERTEX", "ANTHROPIC_VERTEX_PROJECT_ID", "CLOUD_ML_REGION"),
)


def without_markers(env: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if name not in _MARKERS}


def carried_variables() -> dict[str, str]:
    """What a new terminal or a scheduler may lack. These are written down, so none may hold a secret."""
    return {
        name: value
        for name in _CARRIED
        if (value := os.environ.get(name)) and not ("PROXY" in name.upper() and "@" in value)
    }


def own_folder() -> str:
    """The config folder, and so the account, of the thread that started this process."""
    return os.path.expanduser(os.environ.get(FOLDER_VARIABLE) or "~/.claude")


def agent_variable() -> str:
    """The name of a variable that shows that a coding agent started this process; empty if none does."""
    claude = ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_CHILD_SESSION")
    codex = (
        "CODEX_THREAD_ID",
        "CODEX_SESSION_ID",
        "CODEX_SANDBOX",
        "CODEX_SANDBOX_NETWORK_DISABLED",
        "CODEX_CI",
    )
    return next((name for name in (*claude, *codex) if name in os.environ), "")


def started_by_script() -> bool:
    """Whether the thread that started this process is a `claude -p`, with no person at it."""
    return os.environ.get("CLAUDE_CODE_ENTRYPOINT") == SCRIPTED


def shares_variables() -> bool:
    """This tells whether the thread may have the variables of another, through a process that hosts both."""
    return "CLAUDE_JOB_DIR" in os.environ or "CODEX_THREAD_ID" in os.environ


def own_variable(name: str) -> str:
    """This gives a variable that was set for this very thread, and "" for one that it may have inherited."""
    if os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith(SDK) or "CODEX_THREAD_ID" in os.environ:
        return ""
    if job := os.environ.get("CLAUDE_JOB_DIR"):
        return job_variables(job).get(name, "")
    return os.environ.get(name, "")


def is_our_command(command: object) -> bool:
    return isinstance(command, str) and ("cockpit-hook" in command or "cockpit.hooks" in command)


def chained_command(words: list[str]) -> str | None:
    """The user's own status line, among the words of Cockpit's."""
    for flag, value in zip(words, words[1:], strict=False):  # noqa: RUF007
        if flag == "--then":
            return value
        if flag == "--then-escaped":
            from urllib.parse import unquote

            return unquote(value)
    return None
