"""Ending or archiving a session, once the user knows what that leaves behind."""

from cockpit.base.files import phrases
from cockpit.core.actions.prompter import Confirmation, Prompter, insist
from cockpit.core.board.records import Board
from cockpit.core.board.wording import unbanked_words
from cockpit.core.sessions import lifecycle
from cockpit.core.sessions.records import Session


def left_behind(board: Board, session: Session) -> str:
    row = board.row(str(session.path))
    text = f" It has {unbanked_words(row)} unbanked." if row and row.unbanked else ""
    items = sum(p.item.session == session.id and p.item.path == session.path for p in board.open_items)
    return text + f" Its {phrases.count(items, 'pending item')} will leave triage." * bool(items)


async def retire(prompter: Prompter, session: Session, verb: str, warning: str | None) -> Session:
    """`verb` is "end" or "archive". With None for a warning, nothing is asked."""
    change, text = lifecycle.end_session, "Its status becomes ENDED. You can reopen it."
    if verb == "archive":
        change = lifecycle.archive_session
        text = f"Its file moves to the archive folder. `cockpit reopen {session.id}` undoes that."
    if warning is not None:
        await insist(
            prompter, Confirmation(f"{verb.title()} {session.label}?", text + warning, verb, unasked=True)
        )
    return await prompter.work(lambda: change(session))
