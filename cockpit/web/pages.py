"""Each method here reads what one page shows. They run in a thread, and change nothing."""

import itertools
import threading
from collections.abc import Callable, Mapping
from datetime import date
from typing import Any

from cockpit.base.files.dates import DAY, days_back
from cockpit.base.files.errors import CockpitError
from cockpit.core.board.records import NEEDS, NEEDS_YOU, WORKING, BoardRow
from cockpit.core.review.changes import read_changes
from cockpit.core.sessions.fanout_log import fanout_log
from cockpit.core.sessions.survey import Survey
from cockpit.core.triage.packet import build_packet
from cockpit.features.brief.daily import build_brief
from cockpit.features.calibration import deliveries, overview
from cockpit.features.findings import read_findings
from cockpit.features.memory.recall.engine import Recall
from cockpit.features.memory.recall.hits import typed_filters
from cockpit.features.memory.recall.tiers import tiered
from cockpit.features.usage.fanout import read_tallies
from cockpit.features.usage.tokens import read_usage
from cockpit.web.boards import Boards

Values = dict[str, Any]
Query = Mapping[str, str]
_LINES, _ITEMS, _BANKS, _DAYS = 1500, 100, 20, 14


def waiting(boards: Boards) -> list[BoardRow]:
    return [row for row in boards.whole.rows if row.need == NEEDS_YOU]


def _bars(values: Mapping[date, int]) -> list[tuple[date, int, float]]:
    """Return each day and value with its share of the highest."""
    return [(day, value, value / (max(values.values()) or 1)) for day, value in values.items()]


class Pages:
    def __init__(self, boards: Boards) -> None:
        self._boards, self._one_at_a_time = boards, threading.Lock()
        self._surveys: dict[str, Survey] = {}
        self._engines: dict[str, Recall] = {}
        self.by_path: dict[str, Callable[[Query], Values]] = {
            "/": self.needs_you,
            **{f"/{page.__name__}": page for page in (self.sessions, self.session, self.triage, self.brief)},
            **{f"/{page.__name__}": page for page in (self.findings, self.search, self.preferences)},
        }

    def _survey(self, name: str) -> Survey:
        """The caller holds the lock."""
        if name in self._surveys:
            self._surveys[name].refresh()
        else:
            self._surveys[name] = Survey(self._boards.workspace(name))
        return self._surveys[name]

    def needs_you(self, _: Query) -> Values:
        rows, asking = self._boards.whole.rows, waiting(self._boards)
        requests = sorted(((r, row) for row in rows for r in row.requests), key=lambda pair: pair[0].since)
        return {
            "requests": requests,
            "questions": [row for row in asking if not row.requests],
            "finished": [row for row in rows if row.unread and not row.asks],
            "working": sum(row.need == WORKING for row in rows),
        }

    def sessions(self, _: Query) -> Values:
        rows = [row for row in self._boards.whole.rows if row.process or not row.ended]
        return {"columns": {name: [row for row in rows if row.need == name] for name in NEEDS}}

    def session(self, query: Query) -> Values:
        name = query.get("in", "")
        row = next(
            (r for r in self._boards.whole.rows if (r.workspace, r.owner) == (name, query.get("n"))), None
        )
        if row is None:
            raise CockpitError("There is no such session. It may have been archived.")
        values: Values = {"row": row, "changes": None, "lines": [], "why_not": "", "most_banks": _BANKS}
        with self._one_at_a_time:
            survey = self._survey(name)
            values["said"] = survey.threads.conversation(row.thread.id) if row.thread else []
            try:
                changes = row.session and read_changes(survey, row.session)
            except CockpitError as error:
                return values | {"why_not": str(error)}
        lines = list(itertools.islice(changes.lines(), _LINES)) if changes else []
        return values | {"changes": changes, "lines": lines, "is_cut": len(lines) == _LINES}

    def triage(self, _: Query) -> Values:
        cards, items = [], []
        for name, board in self._boards.boards.items():
            # The board puts an answered item last, which here would move its card under the user's finger.
            steady = sorted(
                board.pending, key=lambda one: (one.since or board.now, one.item.path, one.item.line)
            )
            cards += [(name, card) for card in build_packet(self._boards.workspace(name), steady)]
            items += [(name, pending) for pending in board.open_items if not pending.item.waits_on_user]
        return {"cards": cards, "pending": items[:_ITEMS], "more": len(items[_ITEMS:])}

    def brief(self, _: Query) -> Values:
        briefs = []
        for name, board in self._boards.boards.items():
            with self._one_at_a_time:
                survey, days = self._survey(name), days_back(board.now, _DAYS)
                parts = build_brief(
                    board, read_findings(survey), board.now - DAY, survey.workspace.config.quiet_days
                )
                used, log = read_usage(survey, everywhere=False).by_day(), fanout_log(survey.workspace)
                log.refresh()
                tallies = read_tallies(survey, log.records, _DAYS)
            tokens = {day: used[day].total if day in used else 0 for day in days}
            started = {day: sum(tally.starts[day] for tally in tallies) for day in days}
            briefs.append(
                (name, board, parts, {"Tokens": _bars(tokens), "Subagents started": _bars(started)})
            )
        return {"briefs": briefs}

    def findings(self, _: Query) -> Values:
        listed = []
        for name in self._boards.boards:
            with self._one_at_a_time:
                listed += [(name, one) for one in read_findings(self._survey(name), everything=True)]
        return {"findings": listed[:_ITEMS], "more": len(listed[_ITEMS:])}

    def search(self, query: Query) -> Values:
        typed = query.get("q", "")[:500].strip()
        values: Values = {"typed": typed, "results": [], "why_not": ""}
        if not typed:
            return values
        for name, workspace in self._boards.workspaces.items():
            with self._one_at_a_time:
                engine = self._engines[name] = self._engines.get(name) or Recall(workspace)
                engine.refresh()
                engine.refresh_conversations()
                try:
                    words, only = typed_filters(typed, self._boards.whole.now)
                    hits = engine.search(words, 12, talk=True, only=only)
                except CockpitError as error:
                    values["why_not"] = str(error)
                    continue
                values["results"] += [(name, result) for result in tiered(engine.memory, hits, 3000)]
        values["results"].sort(key=lambda pair: -pair[1].hit.score)
        return values

    def preferences(self, _: Query) -> Values:
        with deliveries.current() as store:
            return {"rows": overview.listed(store), "first": next(iter(self._boards.workspaces))}
