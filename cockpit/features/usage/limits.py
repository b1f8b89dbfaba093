"""Claude Code's rate limits, as the status line recorded them, and when they will run out."""

import os

from msgspec import Struct
from msgspec.structs import replace

from cockpit.agents.transcript import Tokens
from cockpit.base.files import phrases
from cockpit.base.files.dates import DAY, iso, short
from cockpit.base.files.paths import from_home
from cockpit.base.workspace.workspace import Workspace
from cockpit.features.usage.limit_samples import LimitWindow, read_windows
from cockpit.features.usage.tokens import UNFILED, Usage

_WINDOWS = {"five_hour": ("5-hour", 5 * 3600), "seven_day": ("7-day", 7 * DAY)}


class RateLimit(Struct, frozen=True):
    name: str
    label: str
    percent: float
    resets: float
    runs_out: float | None
    """When the limit runs out at the recent pace, or None if it resets first."""
    top_session: str | None
    account: str
    """Claude Code's config folder."""

    def as_json(self) -> dict[str, object]:
        times = {"resets": iso(self.resets), "runs_out": iso(self.runs_out)}
        owners = {"top_session": self.top_session, "account": self.account}
        return {"name": self.name, "percent": round(self.percent), **times, **owners}

    def words(self, now: float) -> str:
        end = f"runs out in ~{phrases.span(self.runs_out - now)}" if self.runs_out else "will last"
        text = f"{self.label} limit {self.percent:.0f}%, {end}; resets {short(self.resets, now)}"
        return text + (f"; session {self.top_session} burns most" if self.top_session else "")


def _burn(tokens: Tokens) -> float:
    """The limits' formula is not published; this weighs each kind as the API prices it."""
    return tokens.input + 5 * tokens.output + 1.25 * tokens.cache_creation + 0.1 * tokens.cache_read


def read_limits(workspace: Workspace, usage: Usage, now: float) -> list[RateLimit]:
    recorded = {str(folder): read_windows(folder) for folder in workspace.claude_folders}
    several = sum(map(bool, recorded.values())) > 1
    return [
        replace(limit, label=f"{from_home(account)}: {limit.label}") if several else limit
        for account, windows in recorded.items()
        for limit in _limits(account, windows, usage, now)
    ]


def _limits(account: str, recorded: dict[str, LimitWindow], usage: Usage, now: float) -> list[RateLimit]:
    limits = []
    for name, (label, length) in _WINDOWS.items():
        window = recorded.get(name, {"resets": 0, "samples": []})
        resets, samples = window["resets"], window["samples"]
        if resets <= now or not samples:
            continue
        percent = samples[-1][1]
        # The pace over the last fifth of the window, or else since it opened at zero.
        older = [sample for sample in samples if sample[0] <= now - length / 5]
        then, before = older[-1] if older else (resets - length, 0)
        pace = (percent - before) / max(1, now - then)
        runs_out = now + max(0, 100 - percent) / pace if pace > 0 else resets
        burns = {
            k: _burn(v)
            for k, v in usage.by_session(resets - length, account + os.sep).items()
            if k != UNFILED and v.total
        }
        top = max(burns, key=burns.__getitem__, default=None)
        limits.append(
            RateLimit(name, label, percent, resets, runs_out if runs_out < resets else None, top, account)
        )
    return limits
