"""Ending or archiving a session, once the user knows what that leaves behind."""

from pathlib import Path

from cockpit.base.files import phrases
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace import git
from cockpit.base.workspace.worktree_removal import Removed, ignored_in, remove_worktree, work_only_in
from cockpit.core.actions.prompter import Confirmation, Prompter, insist
from cockpit.core.board.records import Board
from cockpit.core.board.wording import unbanked_words
from cockpit.core.review.reviewed import drop_copies
from cockpit.core.sessions import lifecycle
from cockpit.core.sessions.places import Places, remember_place
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey


def left_behind(board: Board, session: Session, *, is_banked: bool = False) -> str:
    """This warns of what ending a session leaves. With `is_banked`, a bank comes first."""
    row = board.row(str(session.path))
    text = f" It has {unbanked_words(row)} unbanked." if row and row.unbanked and not is_banked else ""
    items = sum(p.item.session == session.id and p.item.path == session.path for p in board.open_items)
    return text + (f" Its {phrases.count(items, 'pending item')} will leave triage." if items else "")


def _spare_worktree(survey: Survey, session: Session) -> tuple[Path | None, str]:
    """The session's worktree if it has one, and why that has to stay."""
    places = Places(survey)
    place = places.of(session)
    tree = git.top_folder(place.cwd) if place.is_worktree and not place.is_gone else None
    if tree is None:
        return None, ""
    if others := [
        s.id for s in survey.sessions if s.id != session.id and not s.ended and places.of(s) == place
    ]:
        return tree, f"session {others[0]} works in it"
    if any(places.of_thread(thread) == place for thread in survey.threads.live):
        return tree, "a thread is open in it"
    work = work_only_in(tree)
    return tree, work and f"it has {work}"


def _removal_words(tree: Path, removed: Removed) -> str:
    if removed.folder is None:
        return f"Removed {tree}."
    place = f"the trash, as {removed.folder.name}" if removed.is_in_trash else str(removed.folder)
    return f"Removed {tree}. What git ignored ({phrases.some(removed.ignored)}) is in {place}."


async def _is_removal_wanted(prompter: Prompter, tree: Path) -> bool:
    text = f"All the work in {tree} is merged."
    if ignored := await prompter.work(lambda: ignored_in(tree)):
        text += f" What git ignores is set aside, where you can get it back: {phrases.some(ignored)}."
    return await prompter.confirm(Confirmation("Remove its worktree?", text, "remove it", unasked=False))


async def _offer_removal(prompter: Prompter, survey: Survey, session: Session, remove: bool) -> None:
    tree, reason = await prompter.work(lambda: _spare_worktree(survey, session))
    if tree is None:
        return
    if reason:
        prompter.report(f"Its worktree {tree} stays, since {reason}.", "warning")
    elif remove or await _is_removal_wanted(prompter, tree):
        removed = await prompter.work(lambda: remove_worktree(tree))
        remember_place(survey.workspace, session.id, survey.workspace.root, survey.now)
        prompter.report(_removal_words(tree, removed))
    else:
        prompter.report(
            f"Its worktree {tree} stays. `cockpit end {session.id} --remove-worktree` removes it."
        )


async def retire(
    prompter: Prompter,
    survey: Survey,
    session: Session,
    verb: str,
    warning: str | None,
    *,
    remove: bool = False,
) -> Session:
    """`verb` is "end" or "archive". With None for a warning, nothing is asked."""
    change, text = lifecycle.end_session, "Its status becomes ENDED. You can reopen it."
    if verb == "archive":
        change = lifecycle.archive_session
        text = f"Its file moves to the archive folder. `cockpit reopen {session.id}` undoes that."
    if warning is not None:
        await insist(
            prompter, Confirmation(f"{verb.title()} {session.label}?", text + warning, verb, unasked=True)
        )
    changed = await prompter.work(lambda: change(session))
    await prompter.work(lambda: drop_copies(survey.workspace, session.id))
    try:
        await _offer_removal(prompter, survey, session, remove)
    except CockpitError as error:
        prompter.report(f"Its worktree stays: {error}", "warning")
    return changed
