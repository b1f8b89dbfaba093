"""A hook enforces the fan-out budget here, with the standard library and no transcript."""

from pathlib import Path
from typing import TypedDict

from cockpit.base.files import state_file
from cockpit.base.files.dates import day_start, local_day
from cockpit.base.files.state_records import Count, Time
from cockpit.base.workspace.workspace import Workspace


class _Allowance(TypedDict):
    """`counted` starts had been made by the time `at`; `since` holds the calls allowed after it."""

    counted: Count
    at: Time
    since: list[object]
    extra: Count
    warned: bool


class _Allowances(TypedDict):
    day: str
    sessions: dict[str, _Allowance]


def _path(workspace: Workspace) -> Path:
    return workspace.state / "fanout-budget.json"


def _today(state: _Allowances, session: str, now: float) -> _Allowance:
    if state.get("day") != str(local_day(now)):
        state.update({"day": str(local_day(now)), "sessions": {}})
    fresh = _Allowance(counted=0, at=day_start(local_day(now)), since=[], extra=0, warned=False)
    return state["sessions"].setdefault(session, fresh)


def allowance(workspace: Workspace, session: str, now: float) -> int:
    state = state_file.load(_path(workspace), _Allowances, lean=True)
    return workspace.config.fanout_budget + _today(state, session, now)["extra"]


def allow_more(workspace: Workspace, session: str, now: float) -> int:
    """Give the session another budget's worth for today, and return the new allowance."""
    with state_file.edit(_path(workspace), _Allowances, lean=True) as state:
        entry = _today(state, session, now)
        entry["extra"] += workspace.config.fanout_budget
        entry["warned"] = False
    return allowance(workspace, session, now)


def record_count(workspace: Workspace, session: str, counted: int, now: float) -> None:
    """Record the exact count of starts, which is taken from the transcripts and the log between turns."""
    if counted or _path(workspace).exists():
        with state_file.edit(_path(workspace), _Allowances, lean=True, hurried=True) as state:
            _today(state, session, now).update({"counted": counted, "at": now, "since": []})


def admit(workspace: Workspace, session: str, call: str, logged: list[float], now: float) -> tuple[str, int]:
    """Return the verdict on one more start, and the allowance. `logged` holds the times of logged starts.

    The verdict is "allow", "deny", "warn" for the first start past the allowance, or "past" for a later one.
    """
    if not workspace.config.fanout_budget:
        return "allow", allowance(workspace, session, now)
    with state_file.edit(_path(workspace), _Allowances, lean=True, hurried=True) as state:
        entry = _today(state, session, now)
        verdict, limit = "allow", workspace.config.fanout_budget + entry["extra"]
        if call and call in entry["since"]:
            return verdict, limit
        # Calls made side by side all arrive here before any of them is logged.
        started = entry["counted"] + max(len(entry["since"]), sum(ts >= entry["at"] for ts in logged))
        if started >= limit:
            if workspace.config.fanout_mode == "hard":
                return "deny", limit
            verdict = "past" if entry["warned"] else "warn"
            entry["warned"] = True
        entry["since"].append(call)
    return verdict, limit
