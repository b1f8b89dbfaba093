"""The fan-out budget, as a hook enforces it: with the standard library and no transcript."""

from pathlib import Path
from typing import Any

from cockpit.base.files import state_file
from cockpit.base.files.dates import day_start, local_day
from cockpit.base.workspace.workspace import Workspace


def _path(workspace: Workspace) -> Path:
    return workspace.state / "fanout-budget.json"


def _today(state: dict[str, Any], session: str, now: float) -> dict[str, Any]:
    """`counted` starts had been made by the time `at`; `since` holds the calls allowed after it."""
    if state.get("day") != str(local_day(now)):
        state.update(day=str(local_day(now)), sessions={})
    fresh = {"counted": 0, "at": day_start(local_day(now)), "since": [], "extra": 0, "warned": False}
    entry: dict[str, Any] = state["sessions"].setdefault(session, fresh)
    return entry


def allowance(workspace: Workspace, session: str, now: float) -> int:
    return workspace.config.fanout_budget + int(
        _today(state_file.load(_path(workspace)), session, now)["extra"]
    )


def allow_more(workspace: Workspace, session: str, now: float) -> int:
    """Another budget's worth for today. Returns the new allowance."""

    def change(state: dict[str, Any]) -> None:
        entry = _today(state, session, now)
        entry.update(extra=entry["extra"] + workspace.config.fanout_budget, warned=False)

    state_file.update(_path(workspace), change)
    return allowance(workspace, session, now)


def record_count(workspace: Workspace, session: str, counted: int, now: float) -> None:
    """The exact figure from transcripts and the log, taken between turns."""
    if counted or _path(workspace).exists():
        state_file.update(
            _path(workspace), lambda s: _today(s, session, now).update(counted=counted, at=now, since=[])
        )


def admit(workspace: Workspace, session: str, call: str, logged: list[float], now: float) -> tuple[str, int]:
    """The verdict on one more start (allow, warn or deny) and the allowance. `logged` holds times."""
    verdict = ["allow"]

    def change(state: dict[str, Any]) -> None:
        entry = _today(state, session, now)
        if call and call in entry["since"]:
            return
        # Calls made side by side all arrive here before any of them is logged.
        started = entry["counted"] + max(len(entry["since"]), sum(ts >= entry["at"] for ts in logged))
        if started >= workspace.config.fanout_budget + entry["extra"]:
            if workspace.config.fanout_mode == "hard":
                verdict[0] = "deny"
                return
            verdict[0], entry["warned"] = "allow" if entry["warned"] else "warn", True
        entry["since"].append(call)

    if workspace.config.fanout_budget:
        state_file.update(_path(workspace), change, hurried=True)
    return verdict[0], allowance(workspace, session, now)
