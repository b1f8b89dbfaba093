"""The parts of a cycle, a restore and the end of the day that are decisions rather than launches."""

from cockpit.activity.bindings import note
from cockpit.activity.survey import Survey
from cockpit.board.records import Board, Row
from cockpit.files.dates import day_start, local_day
from cockpit.files.errors import CockpitError
from cockpit.files.processes import end_process
from cockpit.launch.plan import Launch
from cockpit.threads.live import Process
from cockpit.threads.tail import conversation

CLOSE_WARNING = "Anything half-typed in its input box is lost."


def closable(survey: Survey, bank: Launch) -> Process | None:
    """The banked thread's process, if it is idle and nothing was said in it since the bank's fork began."""
    survey.refresh()
    process, path = survey.live.get(bank.parent or ""), survey.transcripts.find(bank.parent or "")
    if not (process and path and process.status == "idle"):
        return None
    return None if conversation(path, since=bank.covers or 0) else process


def close_banked(survey: Survey, bank: Launch) -> None:
    """Checks again, since the user may have gone back to the thread while the question stood."""
    process = closable(survey, bank)
    if process is None:
        raise CockpitError("The old thread has been used since its bank, so it stays open.")
    end_process(process.pid)
    note(survey.workspace, process.thread, dismissed=True)


def to_restore(board: Board) -> list[Row]:
    return [row for row in board.sessions if row.interrupted]


def dismiss(survey: Survey, rows: list[Row]) -> None:
    for row in rows:
        if row.thread:
            note(survey.workspace, row.thread.id, dismissed=True)


def touched_today(board: Board) -> list[Row]:
    """The sessions worked on or banked today, those with unbanked work first."""
    morning = day_start(local_day(board.now))
    banked = {bank.session for bank in board.banks if bank.ts >= morning}
    rows = [row for row in board.sessions if row.last_active >= morning or row.id in banked]
    return sorted(rows, key=lambda row: not row.unbanked)
