"""The loosely typed values of gstack's logs, many of which a model writes."""

import math
from datetime import UTC, datetime
from typing import Any

from cockpit.base.files.dates import timestamp


def number(value: Any) -> float | None:
    if type(value) not in (str, int, float):
        return None
    try:
        found = float(value)
    except (ValueError, OverflowError):
        return None
    return found if math.isfinite(found) else None


def text(value: object) -> str:
    return str(value).strip() if type(value) in (str, int, float) else ""


def time_of(record: dict[str, Any]) -> float:
    written = record.get("ts") or record.get("timestamp")
    ts = timestamp(written)
    if ts is None:
        raise ValueError(f"its time, {written!r}, is not clear; use ISO text or epoch seconds")
    return ts


def utc(ts: float) -> str:
    return datetime.fromtimestamp(ts, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
