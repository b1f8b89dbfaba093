"""What an action needs of a row. Each function says why the row will not do, or gives None if it will."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cockpit.core.board.records import BoardRow


def any_row(_: "BoardRow") -> str | None:
    return None


def session(row: "BoardRow") -> str | None:
    return None if row.session else "This thread belongs to no session yet. File it first."


def sound_session(row: "BoardRow") -> str | None:
    if row.session and row.session.unreadable:
        return f"{row.session.path.name}: {row.session.problems[0].message}"
    return session(row)


def transcript(row: "BoardRow") -> str | None:
    if row.expired:
        return f"The transcript of {row.label} has expired. Resume it fresh from its bank log."
    unstarted = f"{row.label} has not been started yet. Press Enter to start its first thread."
    return sound_session(row) or (None if row.thread else unstarted)


def unfiled(row: "BoardRow") -> str | None:
    return f"This is session {row.id} already. Select an unfiled thread." if row.session else None


def running(row: "BoardRow") -> str | None:
    return None if row.process or row.fork_process else f"{row.label} is not running."
