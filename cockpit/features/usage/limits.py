"""The agents' rate limits, as they or the status line recorded them, and when they will run out."""

import os
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from cockpit.agents.agent import Agent
from cockpit.agents.records import LimitReading
from cockpit.agents.registry import AGENTS
from cockpit.agents.transcript import Tokens
from cockpit.base.files import phrases
from cockpit.base.files.dates import DAY, iso, short
from cockpit.base.files.paths import from_home
from cockpit.base.workspace.workspace import Workspace
from cockpit.features.usage.limit_samples import read_windows
from cockpit.features.usage.tokens import UNFILED, Usage

_WINDOWS = {"five_hour": 5 * 3600, "seven_day": 7 * DAY}


class RateLimit(Struct, frozen=True):
    name: str
    label: str
    percent: float
    resets: float
    runs_out: float | None
    """When the limit runs out at the recent pace, or None if it resets first."""
    top_session: str | None
    account: str
    """The agent's config folder."""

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


def _label(length: float) -> str:
    if length % DAY == 0:
        return f"{length / DAY:g}-day"
    return f"{length / 3600:.3g}-hour"


def _from_status_line(workspace: Workspace, usage: Usage, now: float) -> Iterator[RateLimit]:
    recorded = {str(folder): read_windows(folder) for folder in workspace.claude_folders}
    several = sum(map(bool, recorded.values())) > 1
    for account, windows in recorded.items():
        for name, length in _WINDOWS.items():
            window = windows.get(name, {"resets": 0, "samples": []})
            if window["resets"] > now and window["samples"]:
                readings = [
                    LimitReading(name, account, length, window["resets"], *sample)
                    for sample in window["samples"]
                ]
                limit = _limit(readings, usage, now)
                yield replace(limit, label=f"{from_home(account)}: {limit.label}") if several else limit


def _from_agent(agent: Agent, usage: Usage, now: float) -> Iterator[RateLimit]:
    readings = sorted(agent.limit_readings(), key=lambda reading: reading.at)
    for name, last in sorted({reading.name: reading for reading in readings}.items()):
        if last.resets > now:
            same = [one for one in readings if one.name == name and abs(one.resets - last.resets) < 600]
            limit = _limit(same, usage.others.get(agent.name, Usage()), now)
            yield replace(limit, name=f"{agent.name}_{name}", label=f"{agent.title} {limit.label}")


def read_limits(workspace: Workspace, usage: Usage, now: float) -> list[RateLimit]:
    limits = list(_from_status_line(workspace, usage, now))
    return limits + [limit for agent in AGENTS.values() for limit in _from_agent(agent, usage, now)]


def _limit(readings: list[LimitReading], usage: Usage, now: float) -> RateLimit:
    """`readings` are those of one window, oldest first."""
    name, account, length, resets, _, percent = readings[-1]
    # The pace over the last fifth of the window, or else since it opened at zero.
    older = [(reading.at, reading.percent) for reading in readings if reading.at <= now - length / 5]
    then, before = older[-1] if older else (resets - length, 0)
    pace = (percent - before) / max(1, now - then)
    runs_out = now + max(0, 100 - percent) / pace if pace > 0 else resets
    burns = {
        session: _burn(tokens)
        for session, tokens in usage.by_session(resets - length, account + os.sep).items()
        if session != UNFILED and tokens.total
    }
    top = max(burns, key=burns.__getitem__, default=None)
    return RateLimit(
        name, _label(length), percent, resets, runs_out if runs_out < resets else None, top, account
    )
