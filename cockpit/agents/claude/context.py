"""How full a thread is, measured against the window at which Claude Code compacts it."""

import os
import re
from typing import Any

from msgspec import Struct

from cockpit.agents.transcript import Tail
from cockpit.base.workspace.config import Config

RESERVE = 33_000
"""Claude Code compacts this many tokens short of the window."""

_FOR_THE_SUMMARY = 20_000
_SMALL, _COMPACTING, _LARGE = 200_000, 400_000, 1_000_000
# Models of 200K, unless "[1m]" asks for 1M, all of which is then used.
_OLDER = re.compile(r"claude-(?:[23]|(?:opus|sonnet|haiku)-4(?:-[0-6])?(?:$|\[|@|-v|-\d{8}))")
# Models of 1M that compact on 400K.
_CURRENT = re.compile(r"claude-(?:opus-4-7|(?:opus|sonnet|haiku|fable)-5)")


class Context(Struct, frozen=True):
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


def _is_on(value: object) -> bool:
    return str(value).strip().lower() in ("1", "true", "yes", "on")


class Gauge:
    def __init__(self, config: Config, settings: dict[str, Any]) -> None:
        self._config = config
        env = {**os.environ, **settings.get("env", {})}
        launch = dict(zip(config.args, config.args[1:], strict=False)).get("--autocompact")
        sources = (launch, env.get("CLAUDE_CODE_AUTO_COMPACT_WINDOW"), settings.get("autoCompactWindow"))
        self._setting = next(filter(None, map(_size, sources)), 0)
        self._declared = _size(env.get("CLAUDE_CODE_MAX_CONTEXT_TOKENS"))
        self._is_small = _is_on(env.get("CLAUDE_CODE_DISABLE_1M_CONTEXT"))
        self._never_compacts = settings.get("autoCompactEnabled") is False or any(
            _is_on(env.get(name)) for name in ("DISABLE_AUTO_COMPACT", "DISABLE_COMPACT")
        )
        percent = re.match(r"\d{1,3}(?:\.\d+)?", str(env.get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "")).strip())
        self._share = float(percent[0]) / 100 if percent and 0 < float(percent[0]) <= 100 else 0
        self._asks_for_large = any(
            "[1m]" in str(name).lower() for name in (config.model, settings.get("model"))
        )

    def _of_model(self, model: str, tokens: int, reported: int | None) -> tuple[int, int, bool, str]:
        """A model's context size, the window on which it compacts by default, whether that is a guess, and
        the basis.
        """
        table = f"the table of models ({model or 'model unknown'})"
        if model and "claude" not in model.lower() and (size := reported or self._declared):
            return (
                size,
                size,
                False,
                "what Claude Code reported" if reported else "CLAUDE_CODE_MAX_CONTEXT_TOKENS",
            )
        if reported and reported < _LARGE:
            return reported, reported, False, "what Claude Code reported"
        if self._is_small and not reported:
            return _SMALL, _SMALL, False, "CLAUDE_CODE_DISABLE_1M_CONTEXT"
        if model and "claude" not in model.lower():
            return _LARGE, _LARGE, True, table
        if _OLDER.search(model):
            known = bool(reported) or "[1m]" in model
            likely = tokens > _SMALL or self._asks_for_large
            size = _LARGE if known or likely else _SMALL
            return size, size, likely and not known, table
        return _LARGE, _COMPACTING, not _CURRENT.search(model), table

    def _window(self, model: str, tokens: int, reported: int | None) -> tuple[int, bool, str]:
        if self._config.window:
            return self._config.window, False, "context.window in Cockpit's config"
        size, window, guess, basis = self._of_model(model, tokens, reported)
        if self._never_compacts:
            window, basis = size, "the model's size, since auto-compact is off"
        elif self._share:
            # The share is of the model's whole size, so it can also move the point up.
            whole = min(self._setting or size, size)
            window = min(whole, int((whole - _FOR_THE_SUMMARY) * self._share) + RESERVE)
            basis = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"
        elif self._setting:
            window, basis = min(self._setting, size), "Claude Code's auto-compact setting"
        if tokens > window:
            return max(size, tokens), True, "the thread, which has outgrown the expected window"
        return window, guess, basis

    def read(self, tail: Tail, reported: int | None = None, pace: float | None = None) -> Context | None:
        """`reported` is the model's size as a hook or the status line saw it; it only picks the row.

        Codex writes its window down, and compacts a nineteenth short of it.
        """
        tokens = tail.tokens
        if tokens is None and not tail.compacted:
            return None
        window, guess, basis, reserve = tail.window, False, "its transcript", tail.window // 19
        if not window:
            (window, guess, basis), reserve = self._window(tail.model, tokens or 0, reported), RESERVE
        percent = None if tokens is None else min(100, int(100 * tokens / window + 0.5))
        if tokens is None or tail.compacted:
            return Context(tokens, window, percent, "ok", True, guess, basis)
        config, room = self._config, window - reserve - tokens
        if tokens * 100 >= window * config.critical_percent or room <= config.critical_margin:
            level = "critical"
        elif tokens * 100 >= window * config.warn_percent or tokens >= config.warn_tokens:
            level = "warn"
        else:
            level = "ok"
        return Context(
            tokens, window, percent, level, False, guess, basis, max(0, room) / pace if pace else None
        )
