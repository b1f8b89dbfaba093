"""How full a thread is, measured against the window at which Claude Code compacts it."""

import os
import re
from dataclasses import dataclass
from typing import Any

from cockpit.agents.claude.tail import Tail
from cockpit.base.workspace.config import Config

RESERVE = 33_000
"""Claude Code compacts this many tokens short of the window."""

_SMALL, _COMPACTING, _LARGE = 200_000, 400_000, 1_000_000
# Models of 200K, unless "[1m]" asks for 1M, all of which is then used.
_OLDER = re.compile(r"claude-(?:[23]|(?:opus|sonnet|haiku)-4(?:-[0-6])?(?:$|\[|@|-v|-\d{8}))")
# Models of 1M that compact on 400K.
_CURRENT = re.compile(r"claude-(?:opus-4-7|(?:opus|sonnet|haiku|fable)-5)")


@dataclass(frozen=True, slots=True)
class Context:
    tokens: int | None
    window: int
    percent: int | None
    level: str
    compacted: bool
    guess: bool
    basis: str
    """Where the window's size came from."""
    seconds_left: float | None = None
    """Working time until compaction, at the recent pace."""


def _size(value: object) -> int:
    match = re.fullmatch(r"(\d{1,9})([km]?)", str(value).strip().lower())
    return int(match[1]) * {"": 1, "k": 1000, "m": 1_000_000}[match[2]] if match else 0


class Gauge:
    def __init__(self, config: Config, settings: dict[str, Any]) -> None:
        self._config = config
        variable = "CLAUDE_CODE_AUTO_COMPACT_WINDOW"
        launch = dict(zip(config.args, config.args[1:], strict=False)).get("--autocompact")
        sources = (launch, os.environ.get(variable), settings.get("env", {}).get(variable))
        self._setting = next(filter(None, map(_size, (*sources, settings.get("autoCompactWindow")))), 0)
        self._asks_for_large = any(
            "[1m]" in str(name).lower() for name in (config.model, settings.get("model"))
        )

    def _window(self, model: str, tokens: int, reported: int | None) -> tuple[int, bool, str]:
        if self._config.window:
            return self._config.window, False, "context.window in Cockpit's config"
        if _OLDER.search(model) or reported == _SMALL:
            known = reported >= _LARGE if reported else "[1m]" in model
            likely = tokens > _SMALL or (self._asks_for_large and not reported)
            size = window = _LARGE if known or likely else _SMALL
            guess = likely and not known
        else:
            size, window, guess = _LARGE, _COMPACTING, not _CURRENT.search(model)
        basis = f"the table of models ({model or 'model unknown'})"
        if self._setting:
            window, basis = min(self._setting, size), "Claude Code's auto-compact setting"
        if tokens > window:
            return max(size, tokens), True, "the thread, which has outgrown the expected window"
        return window, guess, basis

    def read(self, tail: Tail, reported: int | None = None, pace: float | None = None) -> Context | None:
        """`reported` is the model's size as a hook or the status line saw it; it only picks the row."""
        tokens = tail.tokens
        if tokens is None and not tail.compacted:
            return None
        window, guess, basis = self._window(tail.model, tokens or 0, reported)
        percent = None if tokens is None else min(100, int(100 * tokens / window + 0.5))
        if tokens is None or tail.compacted:
            return Context(tokens, window, percent, "ok", True, guess, basis)
        config, room = self._config, window - RESERVE - tokens
        if tokens * 100 >= window * config.critical_percent or room <= config.critical_margin:
            level = "critical"
        elif tokens * 100 >= window * config.warn_percent or tokens >= config.warn_tokens:
            level = "warn"
        else:
            level = "ok"
        return Context(
            tokens, window, percent, level, False, guess, basis, max(0, room) / pace if pace else None
        )
