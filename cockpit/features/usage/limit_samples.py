"""How much of each rate limit was used over time. The status line records it, so this imports little."""

import os
from typing import TypedDict

from cockpit.base.files import state_file
from cockpit.base.files.folders import key_for, state_folder
from cockpit.base.files.state_records import Number, Time


class LimitWindow(TypedDict):
    resets: Number
    samples: list[tuple[Time, Number]]
    """When, and the percentage that was used then."""


def _path(account: str | os.PathLike[str]) -> str:
    """Limits belong to an account, which is a config folder of Claude Code, whatever the workspace."""
    return os.path.join(state_folder(), "accounts", key_for(account), "limits.json")


def read_windows(account: str | os.PathLike[str]) -> dict[str, LimitWindow]:
    return state_file.load(_path(account), dict[str, LimitWindow], lean=True)


def record_limits(account: str, limits: dict[str, object], now: float) -> None:
    """`limits` is what Claude Code gives the status line. The lock is taken only if there is news."""
    if limits and _add_samples(read_windows(account), limits, now):
        with state_file.edit(_path(account), dict[str, LimitWindow], lean=True, hurried=True) as windows:
            _add_samples(windows, limits, now)


def _add_samples(windows: dict[str, LimitWindow], limits: dict[str, object], now: float) -> bool:
    changed = False
    for name, limit in limits.items():
        percent, resets = (
            limit.get(key) if isinstance(limit, dict) else None for key in ("used_percentage", "resets_at")
        )
        if not (isinstance(percent, int | float) and isinstance(resets, int | float)):
            continue
        if name not in windows or resets > windows[name]["resets"] + 600:
            windows[name] = {"resets": resets, "samples": []}
        samples = windows[name]["samples"]
        # An idle thread repeats figures that are long out of date; within a window, use only rises.
        if resets > windows[name]["resets"] - 600 and (not samples or percent >= samples[-1][1] + 0.5):
            samples.append((now, percent))
            changed = True
    return changed
