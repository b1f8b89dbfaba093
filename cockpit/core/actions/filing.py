"""Putting a thread under a session."""

from pathlib import Path

from cockpit.agents.belonging import Beginning
from cockpit.agents.claims import claim
from cockpit.agents.transcripts import files_at, first_folder, read_head
from cockpit.base.files.dates import month_start
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.boundary import insist_on_own, own_root
from cockpit.base.workspace.root import is_workspace
from cockpit.base.workspace.stays import whereabouts
from cockpit.base.workspace.workspace import open_workspace
from cockpit.core.board.marks import mark_read, read_marks
from cockpit.core.sessions.bindings import bind, set_binding
from cockpit.core.sessions.header_edits import register_thread
from cockpit.core.sessions.lifecycle import create_session
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.status_line import prepare_lines
from cockpit.core.sessions.survey import Survey


def find_thread(survey: Survey, text: str) -> str:
    """This finds a thread by its UUID, or by the start of one in this workspace."""
    thread = _matching_thread(survey, text.lower())
    if not (survey.threads.belongs_here(thread) or survey.payer_of(thread)):
        insist_on_own()
    return thread


def insist_on_own_transcript(survey: Survey, path: Path) -> None:
    """A transcript that is named by its path must be one of this workspace's too, if a thread asks."""
    if not own_root():
        return
    thread, head = files_at(path, subagents=False)[0].thread, read_head(path)
    owner = survey.threads.homes.owner(
        thread, Beginning(head.cwd or first_folder(str(path)), head.started or survey.now)
    )
    if owner != survey.workspace.key:
        insist_on_own()


def _matching_thread(survey: Survey, text: str) -> str:
    if survey.threads.has_records(text):
        return text
    matches = {
        t
        for t in (
            *survey.threads.known(near=survey.threads.homes),
            *filter(survey.owner_of, survey.threads.known()),
            *survey.threads.live,
        )
        if len(text) >= 4 and t.startswith(text)
    }
    if len(matches) != 1:
        raise CockpitError(
            f"{text} matches {len(matches)} threads." if matches else f"There is no thread {text}."
        )
    return matches.pop()


def _take_from_elsewhere(survey: Survey, thread: str, *, has_closed_months: bool) -> None:
    """Another workspace gives up a thread only if none of its sessions or past bills has it."""
    owner = survey.threads.workspace_of(thread)
    if owner == survey.workspace.key or survey.payer_of(thread):
        return
    root = whereabouts(owner)
    if root and (number := Survey(open_workspace(root)).payer_of(thread)):
        raise CockpitError(f"That thread works for session {number} of {root}, and is billed there.")
    if root and has_closed_months and is_workspace(root):
        raise CockpitError(
            f"That thread is on a past month's bill of {root}. `cockpit adopt --rebill` takes it anyway."
        )
    claim([thread], survey.workspace.key, force=True)


def _refiled_since(survey: Survey, thread: str, rebill: bool) -> float:
    """Filing a thread again before it has done anything corrects a slip, though not in a closed month."""
    binding = survey.filing.binding(thread)
    if binding.how != "adopt" or survey.threads.active_since(thread, binding.at):
        return survey.now
    return binding.joined if rebill else max(binding.joined, month_start(survey.now))


def file_under(survey: Survey, thread: str, target: Session | str, *, rebill: bool = False) -> Session:
    """A `target` that is text names a new session. With `rebill`, past months follow the thread too."""
    workspace = survey.workspace
    if role := survey.filing.binding(thread).role:
        raise CockpitError(f"{thread} is a {role} fork, not a thread of its own.")
    billed = None if rebill else survey.already_billed(thread)
    _take_from_elsewhere(survey, thread, has_closed_months=billed is not None)
    before, since = survey.payer_of(thread), _refiled_since(survey, thread, rebill)
    session = create_session(workspace, target, survey.now) if isinstance(target, str) else target
    if thread in survey.threads.live and (read := read_marks(workspace).get(thread)):
        # An answer that was read as the thread's must not come back unread as the session's.
        mark_read(workspace, session.id, read)
    register_thread(session, thread, "adopt", survey.now)
    bind(workspace, thread, session.id, "adopt", survey.now, before, since, billed)
    if rebill:
        set_binding(workspace, thread, billed=None)
    prepare_lines(survey, session.id)
    survey.threads.read([thread], whole=True)
    return session
