"""Codex's rate limits, which it writes into a rollout after each reply."""

import contextlib
import heapq
import itertools
from collections.abc import Iterator

from msgspec import Struct

from cockpit.agents.codex.locate import Rollouts
from cockpit.agents.lenient import lenient_decoder
from cockpit.agents.records import LimitReading
from cockpit.base.files.dates import stamp_seconds
from cockpit.base.files.jsonl import lines_backward, opened
from cockpit.base.files.paths import stamp

_NEWEST_FILES, _FARTHEST = 8, 500


class _Window(Struct):
    used_percent: float = 0
    window_minutes: int | None = None
    resets_at: float | None = None


class _Limits(Struct):
    limit_id: str | None = None
    primary: _Window | None = None
    secondary: _Window | None = None


class _Payload(Struct):
    rate_limits: _Limits | None = None


class _Line(Struct):
    timestamp: str = ""
    payload: _Payload | None = None


_decode = lenient_decoder(_Line)


def _readings(path: str, account: str) -> Iterator[LimitReading]:
    with contextlib.suppress(OSError), opened(path) as file:
        for text in itertools.islice(lines_backward(file), _FARTHEST):
            line = _decode(text) if b'"rate_limits"' in text else None
            limits = line.payload.rate_limits if line and line.payload else None
            # A limit with another id is that of a single model.
            if not (line and limits) or limits.limit_id not in (None, "codex"):
                continue
            for name, window in (("primary", limits.primary), ("secondary", limits.secondary)):
                if window and window.window_minutes and window.resets_at:
                    at, length = stamp_seconds(line.timestamp), 60 * window.window_minutes
                    yield LimitReading(name, account, length, window.resets_at, at, window.used_percent)


def limit_readings() -> list[LimitReading]:
    rollouts = Rollouts()
    rollouts.refresh()
    paths = heapq.nlargest(_NEWEST_FILES, (f.path for f in rollouts.files), lambda p: stamp(p) or (0,))
    return [reading for path in paths for reading in _readings(path, rollouts.home)]
