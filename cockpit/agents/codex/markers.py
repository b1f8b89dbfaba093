"""How a Codex thread is recognised: by its variables, and by the prompt with which Cockpit starts it."""

import os
import re

HOME_VARIABLE = "CODEX_HOME"
THREAD_VARIABLE = "CODEX_THREAD_ID"
_OPENING = r"Cockpit: (resume|bank|wrap-up) session (\S+) \(launch ([0-9a-f-]{36})\)"
TASK_HEADING = "\n\nThe user's task for this thread, in their own words:\n"
_EDITORS = r"(?s)\s*# (?:Context from my IDE setup|Files mentioned by the user):.*?\n## My request for Codex:"


def codex_home() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get(HOME_VARIABLE) or "~/.codex"))


def is_rollout(path: str | os.PathLike[str]) -> bool:
    return os.path.basename(path).startswith("rollout-")


def opening(kind: str, session: str, launch: str) -> str:
    """Codex chooses its threads' ids itself, so this is how a launch finds its thread."""
    return f"Cockpit: {kind} session {session} (launch {launch})"


def read_opening(prompt: str) -> tuple[str, str]:
    """The command that the prompt stands for, and its launch; both empty for the user's own words."""
    found = re.match(_OPENING, prompt)
    return (f"/cockpit:{found[1]} {found[2]}", found[3]) if found else ("", "")


def users_words(prompt: str) -> str:
    """The user's own part of a prompt, without what Cockpit or Codex's editor extension put before it."""
    if re.match(_OPENING, prompt):
        return prompt.partition(TASK_HEADING)[2]
    preamble = re.match(_EDITORS, prompt)
    return prompt[preamble.end() :].strip() if preamble else prompt
