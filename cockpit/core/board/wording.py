"""The phrases for a row's state and context, so that every screen and report says the same."""

from cockpit.agents.claude.context import Context
from cockpit.base.files import phrases
from cockpit.core.board.records import Board, BoardRow

SHORT_WORDS = {"compacted": "cmp", "expired": "gone"}
FLAG_WORDS = {
    "gated": "waiting on you",
    "escalate": "overdue",
    "stale": "stale",
    "no-acceptance": "no criteria",
}
"""What each flag of a pending item is called. An overdue item has been waiting on you for over a day."""
_STATES = {
    "needs-you": ("▲", "needs you"),
    "working": ("●", "working"),
    "idle": ("○", "idle"),
    "closed": ("·", "closed"),
    "unknown": ("–", "unknown"),
}


def state_words(row: BoardRow) -> tuple[str, str]:
    """A symbol and a word of at most nine cells."""
    if row.is_held_up:
        return _STATES["needs-you"]
    if row.session and row.session.unreadable:
        return "✗", "broken"
    if row.fork:
        return "◇", "banking" if row.fork == "bank" else "wrap-up"
    if row.has_failed_reply:
        return "✗", "not sent"
    if row.failed_bank and row.state.live != "working":
        return "✗", "no bank"
    if row.state.reason == "starting":
        return "◌", "starting"
    if row.agents:
        return "●", phrases.count(row.agents, "agent")
    if row.error and row.state.live == "idle":
        return "✗", "API error"
    if row.asks:
        return "?", "asks you"
    if row.unread:
        return "◆", "done"
    return ("·", "ended") if row.ended and row.state.live == "closed" else _STATES[row.state.live]


def percent_words(row: BoardRow) -> str:
    """The row's context in words: "86%", "~86%" when the window is a guess, "compacted", "expired" or
    nothing.
    """
    context = row.context
    if context is None:
        return "expired" if row.expired else ""
    return "compacted" if context.compacted else f"{'~' if context.guess else ''}{context.percent}%"


def context_words(context: Context) -> str:
    if context.compacted or context.tokens is None:
        return "compacted; no new reading yet"
    text = f"{phrases.tokens(context.tokens)} of {phrases.tokens(context.window)}"
    text += " (a guess)" if context.guess else ""
    if context.seconds_left is not None and context.level != "ok":
        soon = context.seconds_left < 60
        text += (
            ", about to compact" if soon else f", compacts in ~{phrases.span(context.seconds_left)} of work"
        )
    return text


def unbanked_words(row: BoardRow) -> str:
    return (
        "counting…" if row.unbanked is None else phrases.work(row.unbanked.prompts, len(row.unbanked.files))
    )


def unbanked_amount(row: BoardRow) -> str:
    """The unbanked work for a column: "3 prompts", or "2 files" when there is no prompt."""
    if not row.unbanked:
        return ""
    prompts = row.unbanked.prompts
    return phrases.count(prompts, "prompt") if prompts else phrases.count(len(row.unbanked.files), "file")


def restore_words(board: Board, row: BoardRow) -> str:
    """What choosing the original thread would load, and what a fresh one would have to rescue."""
    tokens = row.context.tokens if row.context else None
    original = f"original reloads {phrases.tokens(tokens)} tokens" if tokens else "original is small"
    parts = ["transcript expired" if row.expired else original]
    if row.unbanked:
        left = phrases.span(row.last_active + board.retention - board.now)
        parts.append(
            f"{unbanked_words(row)} unbanked" + (f", expires in {left}" if board.expires_soon(row) else "")
        )
    return "; ".join(parts)
