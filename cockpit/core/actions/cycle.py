"""The parts of a cycle, a restore and the end of the day that are decisions rather than launches."""

from cockpit.agents.claude.tail import conversation
from cockpit.agents.records import Activity, Process
from cockpit.base.files.dates import day_start, local_day
from cockpit.base.files.errors import CockpitError
from cockpit.base.system.process_tree import end_process
from cockpit.core.board.records import Board, BoardRow
from cockpit.core.launch.plan import Launch
from cockpit.core.sessions.bindings import set_binding
from cockpit.core.sessions.survey import Survey

CLOSE_WARNING = "Anything half-typed in its input box is lost."


def closable(survey: Survey, bank: Launch) -> Process | None:
    """The banked thread's process, if it is idle and nothing was said in it since the bank's fork began."""
    survey.refresh()
    process, path = survey.threads.live.get(bank.parent or ""), survey.threads.path(bank.parent or "")
    if not (process and path and process.activity is Activity.IDLE):
        return None
    return None if conversation(path, since=bank.covers or 0) else process


def close_banked(survey: Survey, bank: Launch) -> None:
    """Checks again, since the user may have gone back to the thread while the question stood."""
    process = closable(survey, bank)
    if process is None:
        raise CockpitError("The old thread has been used since its bank, so it stays open.")
    end_process(process.pid)
    set_binding(survey.workspace, process.thread, dismissed=True)


def to_restore(board: Board) -> list[BoardRow]:
    return [row for row in board.sessions if row.interrupted]


def dismiss(survey: Survey, rows: list[BoardRow]) -> None:
    for row in rows:
        if row.thread:
            set_binding(survey.workspace, row.thread.id, dismissed=True)


def touched_today(board: Board) -> list[BoardRow]:
    """The sessions worked on or banked today, those with unbanked work first."""
    morning = day_start(local_day(board.now))
    banked = {bank.session for bank in board.banks if bank.ts >= morning}
    rows = [row for row in board.sessions if row.last_active >= morning or row.id in banked]
    return sorted(rows, key=lambda row: not row.unbanked)
