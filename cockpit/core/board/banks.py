"""The live bank log: entries in session files, and lines of the status log that stand for no entry."""

import heapq

from cockpit.base.files.dates import DAY
from cockpit.base.files.jsonl import Log
from cockpit.core.board.records import Bank
from cockpit.core.sessions.status_log import StatusLine
from cockpit.core.sessions.survey import Survey

BANKS = 300
_SAME_BANK = 300


class LatestBanks:
    """The latest banks, newest first. They are the same object until a session file, log line or binding
    changes.
    """

    def __init__(self, survey: Survey, log: Log[StatusLine]) -> None:
        self._survey, self._log = survey, log
        self._basis: object = None
        self._banks: tuple[Bank, ...] = ()

    def read(self) -> tuple[Bank, ...]:
        survey, lines = self._survey, self._log.records[-BANKS:]
        owners = {name: survey.filing.owners(name) for name in {line.owner for line in lines}}
        if self._basis != (basis := (survey.sessions, lines, owners)):
            self._basis, self._banks = basis, self._with_lines(self._entries(), lines)
        return self._banks

    def _entries(self) -> list[Bank]:
        entries = [(e.when, e, s) for s in self._survey.sessions for e in s.banks[-BANKS:] if e.when]
        return [
            Bank(session.id, when.ts, when.timed, entry.summary, session.path, entry.line)
            for when, entry, session in heapq.nlargest(BANKS, reversed(entries), key=lambda e: e[0].ts)
        ]

    def _with_lines(self, banks: list[Bank], lines: list[StatusLine]) -> tuple[Bank, ...]:
        oldest = banks[-1].ts if len(banks) == BANKS else 0
        by_session: dict[str, list[Bank]] = {}
        for bank in banks:
            by_session.setdefault(bank.session, []).append(bank)
        for line in lines:
            owner = next((session.id for session in self._survey.filing.owners(line.owner)), line.owner)
            twins = by_session.get(owner, [])
            if line.ts > oldest and not any(_stands_for(line.ts, bank) for bank in twins):
                summary = line.summary or ", ".join(line.files)
                banks.append(
                    Bank(owner if len(owner) < 9 else "", line.ts, True, summary, self._log.path, None)
                )
        return tuple(sorted(banks, key=lambda bank: -bank.ts)[:BANKS])


def _stands_for(ts: float, bank: Bank) -> bool:
    return abs(ts - bank.ts) < _SAME_BANK if bank.timed else 0 <= ts - bank.ts < DAY
