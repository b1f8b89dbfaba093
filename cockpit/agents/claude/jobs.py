"""This module reads what Claude Code notes about each background job. Quick hooks import it."""

import json
import os


def _state(folder: str | os.PathLike[str], name: str = "state.json") -> dict[str, object]:
    try:
        with open(os.path.join(folder, name), "rb") as file:
            state = json.load(file)
    except (OSError, ValueError, RecursionError):
        return {}
    return state if isinstance(state, dict) else {}


def saved_options(folder: str | os.PathLike[str]) -> list[str] | None:
    """This gives the options with which the job would wake, or None if there is no such job."""
    flags = _state(folder).get("respawnFlags")
    return list(map(str, flags)) if isinstance(flags, list) else None


def job_variables(folder: str) -> dict[str, str]:
    """This gives the variables in the job's own `--settings`. It may have inherited any other."""
    flags, variables = saved_options(folder) or [], dict[str, str]()
    for place in range(1, len(flags)):
        if flags[place - 1] == "--settings":
            variables |= _variables_in(flags[place])
    return variables


def _variables_in(settings: object) -> dict[str, str]:
    """Settings are given as JSON, or as the path of a file."""
    try:
        text = str(settings)
        if not text.lstrip().startswith("{"):
            with open(text, encoding="utf-8-sig") as file:
                text = file.read()
        return {name: str(value) for name, value in json.loads(text)["env"].items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def move_of(folder: str | os.PathLike[str]) -> tuple[str, str]:
    """This gives the job's thread, and the foreground thread that the user moved into it, if there is one."""
    state = _state(folder)
    return str(state.get("sessionId") or "").lower(), str(state.get("movedFromSessionId") or "").lower()


def workers(claude_folder: str | os.PathLike[str]) -> dict[str, dict[str, object]]:
    """This gives the supervisor's note of each job that it runs, by the job's id."""
    found = _state(os.path.join(claude_folder, "daemon"), "roster.json").get("workers")
    if not isinstance(found, dict):
        return {}
    return {job: worker for job, worker in found.items() if job.isalnum() and isinstance(worker, dict)}


def obstacle(folder: str | os.PathLike[str]) -> str:
    """This says what the job waits for, if it is blocked."""
    state = _state(folder)
    return str(state.get("detail") or "") if state.get("state") == "blocked" else ""
