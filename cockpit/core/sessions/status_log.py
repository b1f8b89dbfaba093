"""The multi-session status log: a line for each bank, from Cockpit or the user's own tools."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from cockpit.base.files import jsonl
from cockpit.base.files.dates import iso, timestamp
from cockpit.base.workspace.root import is_thread_id
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.records import Session, session_id


@dataclass(frozen=True, slots=True)
class StatusLine:
    owner: str
    """A session id or a thread's UUID."""
    ts: float
    summary: str
    files: tuple[str, ...]


def owner_and_time(record: dict[str, Any]) -> tuple[str, float]:
    """The two fields that both of the workspace's logs share."""
    written = record.get("ts", record.get("timestamp"))
    ts = timestamp(written)
    if ts is None:
        raise ValueError(f"its ts, {written!r}, is not a clear time; use ISO text or epoch seconds")
    for key in ("session", "parentsession", "thread"):
        if owner := _owner(str(record.get(key))):
            return owner, ts
    return "", ts


@lru_cache(maxsize=1024)
def _owner(name: str) -> str | None:
    return name.lower() if is_thread_id(name) else session_id(name)


def _parse(record: dict[str, Any]) -> StatusLine:
    files = record.get("filestouched") or record.get("files") or []
    names = files if isinstance(files, list) else str(files).split(",")
    summary = str(record.get("summary") or "")
    return StatusLine(*owner_and_time(record), summary, tuple(str(name).strip() for name in names))


def status_log(workspace: Workspace) -> jsonl.Log[StatusLine]:
    return jsonl.Log(workspace.path(workspace.config.status_log), _parse)


def log_bank(
    workspace: Workspace, session: Session, thread: str | None, summary: str, files: Sequence[str], now: float
) -> None:
    from cockpit.base.files.secrets import mask

    record = {
        "session": session.id,
        "ts": iso(now),
        "thread": thread,
        "status": session.status,
        "summary": mask(summary),
        "files_touched": list(files),
    }
    jsonl.append(workspace.path(workspace.config.status_log), record)
