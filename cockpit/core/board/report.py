"""The board as JSON. These fields are public."""

from typing import Any

from cockpit.agents.claude.context import Context
from cockpit.base.files.dates import iso
from cockpit.base.files.paths import relative
from cockpit.core.board.records import NEEDS_YOU, Board, BoardRow
from cockpit.core.sessions.unbanked import Unbanked


def context_json(context: Context | None) -> dict[str, Any] | None:
    if context is None:
        return None
    names = ("tokens", "window", "percent", "level", "compacted", "guess")
    return {name: getattr(context, name) for name in names}


def unbanked_json(unbanked: Unbanked | None) -> dict[str, int] | None:
    return None if unbanked is None else {"prompts": unbanked.prompts, "files": len(unbanked.files)}


def _row(board: Board, row: BoardRow) -> dict[str, Any]:
    activity = {
        "thread": row.thread.id if row.thread else None,
        "agent": row.agent,
        "cwd": str(row.place.cwd) if row.place else None,
        "branch": (row.place and row.place.branch) or None,
        "live": row.state.live,
        "needs_you": row.need == NEEDS_YOU,
        "unread": row.unread,
        "asks": bool(row.question),
        "line": row.line or None,
        "context": context_json(row.context),
        "unbanked": unbanked_json(row.unbanked),
        "fanout_today": row.fanout,
        "last_active": iso(row.last_active or None),
    }
    session = row.session
    if session is None:
        return {"name": row.name, **activity}
    last = session.last_bank
    return {
        "id": session.id,
        "name": session.name,
        "status": None if session.unreadable else session.status,
        "path": relative(session.path, board.root),
        "last_touch": session.last_touch or None,
        "threads": [thread.id for thread in row.threads],
        "banks": len(session.banks),
        "last_bank": iso(last.when.ts) if last and last.when else None,
        "to_review": bool(row.to_review),
        "pull_request": row.pull_request or None,
        **activity,
    }


def status_json(board: Board) -> dict[str, Any]:
    return {
        "sessions": [_row(board, row) for row in board.sessions],
        "unfiled": [_row(board, row) for row in board.unfiled],
        "problems": [
            {"path": relative(problem.path, board.root), "line": problem.line, "message": problem.message}
            for problem in board.problems
        ],
    }
