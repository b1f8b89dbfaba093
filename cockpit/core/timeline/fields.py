"""The loosely typed values of gstack's logs, many of which a model writes."""

import math
import re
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


def name_safe(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]", "", text)


def file_safe(branch: str) -> str:
    return name_safe(branch.replace("/", "-")) or "unknown"


def known_branch(written: object) -> str:
    """The branch that a log names, or "" for each of the ways in which logs say that there was none."""
    text = written.strip() if isinstance(written, str) else ""
    return "" if text in ("unknown", "HEAD") else text


def is_branch(written: str, branch: str) -> bool:
    """Whether `written` is the branch's name, or either spelling that it has had in file names."""
    return written == branch or (bool(written) and written in (file_safe(branch), name_safe(branch)))
