"""Storing a bank entry, with everything that follows from it."""

import contextlib
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from cockpit.base.files.atomic import write_bytes
from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.files.folders import drafts_folder
from cockpit.base.files.text import edit_document
from cockpit.core.sessions.bank_log import add_entry
from cockpit.core.sessions.bindings import bind, set_binding
from cockpit.core.sessions.caller import sessions_of
from cockpit.core.sessions.entry import Draft
from cockpit.core.sessions.reader import read_session
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.standing import what_stands
from cockpit.core.sessions.standing_cache import prepared_standing
from cockpit.core.sessions.standing_edits import spelt_out
from cockpit.core.sessions.status_line import prepare_lines
from cockpit.core.sessions.status_log import log_bank
from cockpit.core.sessions.survey import Survey
from cockpit.core.sessions.unbanked import Unbanked, UnbankedCounter, record_coverage
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.core.timeline.record import Recorder


@dataclass
class Banked:
    session: Session
    thread: str | None
    files: tuple[str, ...]
    warnings: list[str] = field(default_factory=list)
    left_pointer: bool = False
    """The entry names no next action, so the resume pointer is the one from before."""

    @property
    def message(self) -> str:
        return f"Banked to session {self.session.id} ({self.session.name})."


def new_draft_path(number: str) -> Path:
    os.makedirs(drafts_folder(), mode=0o700, exist_ok=True)
    return Path(drafts_folder(), f"bank-{number}-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}.md")


@contextlib.contextmanager
def keeping_draft(text: str, next_text: str, source: Path | None) -> Iterator[None]:
    """Keep the entry's words if anything refuses the bank, and say in the error where they are."""
    try:
        yield
    except CockpitError as error:
        if not text.strip():
            raise
        if source is None or next_text:
            whole = text + (f"\n\n**Next action:** {next_text}" if next_text else "") + "\n"
            try:
                source = new_draft_path("kept")
                write_bytes(source, whole.encode(errors="replace"))
            except (FileError, OSError):
                raise CockpitError(
                    f"{error}\nThe draft could not be saved either. It was:\n\n{whole}"
                ) from error
        raise CockpitError(f"{error}\nNothing was banked. The draft is kept at {source}") from error


def work_to_bank(survey: Survey, session: Session, caller: str | None) -> Unbanked:
    """The unbanked work that the calling thread can know of: for a fork, up to its parent's last row."""
    binding, ledger = survey.filing.binding(caller or ""), UnbankedCounter(survey)
    thread, until = binding.parent or caller, binding.covers or float("inf")
    if thread and not survey.filing.owners(thread):
        return ledger.of_periods([(thread, 0, until)], 0, session)
    return ledger.of_session(session, until)


def bank(
    survey: Survey, session: Session, text: str, next_text: str = "", caller: str | None = None
) -> Banked:
    workspace, binding = survey.workspace, survey.filing.binding(caller or "")
    if binding.role and binding.session != session.id:
        raise CockpitError(f"This fork was started for session {binding.session}, not {session.id}.")
    owners = sessions_of(survey, caller)
    elsewhere = bool(owners) and session.id not in (owner.id for owner in owners)
    thread = binding.parent if binding.role else caller
    files = work_to_bank(survey, session, caller).files
    draft = Draft.from_text(text, next_text, files)
    lines, unknown = spelt_out(draft.lines, what_stands(session, survey.sessions))
    draft = replace(draft, lines=lines)
    now = survey.now
    edit_document(
        session.path, lambda doc: add_entry(doc, session, draft, None if elsewhere else thread, now)
    )

    banked = Banked(read_session(session.path), thread, files)
    if unknown:
        banked.warnings.append(f"No line that stands has the id {', '.join(unknown)}, so none was settled.")
    banked.left_pointer = bool(session.pointer) and not draft.next_action
    if elsewhere:
        banked.warnings.append(f"This thread belongs to session {owners[0].label}, not {session.id}.")

    def log() -> None:
        log_bank(workspace, session, thread, draft.summary, files, now)

    def settle() -> None:
        record_coverage(workspace, banked.session, binding.covers or now)
        if caller and binding.role:
            set_binding(workspace, caller, banked=True)
        elif caller and not elsewhere:
            bind(workspace, caller, session.id, "bank", now, billed=survey.already_billed(caller))
        prepare_lines(survey, session.id)
        prepared_standing(banked.session, survey.sessions)

    def record() -> None:
        Recorder(TimelineFolders(workspace), session.id, thread).bank(draft.summary, now)

    # The entry is on disk. What fails from here on must not pass for a failed bank.
    for step in (log, settle, record):
        try:
            step()
        except CockpitError as error:
            banked.warnings.append(f"The entry is stored, but: {error}")
    return banked
