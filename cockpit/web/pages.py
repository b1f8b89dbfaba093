"""Each method here reads what one page shows. They run in a thread, and change nothing."""

import time
from collections.abc import Callable, Mapping
from datetime import date

from cockpit.agents.registry import AGENTS
from cockpit.base.files.dates import days_back
from cockpit.core.board.records import NEEDS, NEEDS_YOU, BoardRow
from cockpit.core.sessions.fanout_log import fanout_log
from cockpit.core.triage.packet import build_packet
from cockpit.features.brief.daily import begin_sitting, build_brief, last_reading
from cockpit.features.calibration import deliveries, overview
from cockpit.features.findings import read_findings
from cockpit.features.usage.fanout import read_tallies
from cockpit.features.usage.tokens import read_usage
from cockpit.web.boards import Boards
from cockpit.web.devices import last_use, signed_in
from cockpit.web.search_pages import SearchPages
from cockpit.web.session_pages import Query, SessionPages, Values
from cockpit.web.surveys import Surveys

_ITEMS, _DAYS = 100, 14
_BETWEEN_READINGS = 60


def waiting(boards: Boards) -> list[BoardRow]:
    return [row for row in boards.whole.rows if row.need == NEEDS_YOU]


def _bars(values: Mapping[date, int]) -> list[tuple[date, int, float]]:
    """Return each day and value with its share of the highest."""
    return [(day, value, value / (max(values.values()) or 1)) for day, value in values.items()]


class Pages:
    def __init__(self, boards: Boards) -> None:
        self._boards, self._surveys = boards, Surveys(boards)
        self._readings: dict[str, tuple[float, float]] = {}
        session, search = SessionPages(boards, self._surveys), SearchPages(boards, self._surveys)
        named = (
            *(self.sessions, self.triage, self.brief, self.findings, self.preferences, self.devices),
            *(session.session, session.changes, session.standing, session.banks),
            *(search.search, search.conversation, search.note),
        )
        self.by_path: dict[str, Callable[[Query], Values]] = {"/": self.needs_you}
        self.by_path |= {f"/{page.__name__}": page for page in named}

    def needs_you(self, _: Query) -> Values:
        rows = self._boards.whole.rows
        requests = sorted(((r, row) for row in rows for r in row.requests), key=lambda pair: pair[0].since)
        return {
            "requests": requests,
            "questions": [row for row in rows if (row.asks or row.is_held_up) and not row.requests],
            "undelivered": [row for row in rows if row.has_failed_reply and (row.requests or not row.asks)],
            "finished": [row for row in rows if row.unread and not row.asks],
            "working": sum(row.is_working for row in rows),
        }

    def sessions(self, query: Query) -> Values:
        """`item` names the pending item, if any, that the task box is to start work on."""
        name, item = query.get("in", ""), None
        if board := self._boards.boards.get(name):
            item = next((one.item for one in board.open_items if one.item.id == query.get("item")), None)
        rows = [row for row in self._boards.whole.rows if row.process or not row.ended]
        columns = {name: [row for row in rows if row.need == name] for name in NEEDS}
        workspaces = [name] if item else list(self._boards.workspaces)
        return {"columns": columns, "workspaces": workspaces, "agents": AGENTS, "item": item}

    def triage(self, query: Query) -> Values:
        cards, items = [], []
        for name, board in self._boards.boards.items():
            # The board puts an answered item last, which here would move its card under the user's finger.
            steady = sorted(
                board.pending, key=lambda one: (one.since or board.now, one.item.path, one.item.line)
            )
            cards += [(name, card) for card in build_packet(self._boards.workspace(name), steady)]
            items += [(name, pending) for pending in board.open_items if not pending.item.waits_on_user]
        # The item to which the brief has led must be among those that are shown.
        items.sort(key=lambda pair: pair[1].item.id != query.get("item"))
        places = {"workspaces": self._boards.workspaces, "boards": self._boards.boards}
        return {"cards": cards, "pending": items[:_ITEMS], "more": len(items[_ITEMS:]), **places}

    def _last_reading(self, name: str) -> float:
        """Recording a reading changes the state, which draws the page again, so it is done seldom."""
        workspace, now = self._boards.workspace(name), time.time()
        if not self._boards.attends:
            return last_reading(workspace, now)
        if name not in self._readings or now - self._readings[name][0] > _BETWEEN_READINGS:
            self._readings[name] = now, begin_sitting(workspace, now)
        return self._readings[name][1]

    def brief(self, _: Query) -> Values:
        briefs = []
        for name, board in self._boards.boards.items():
            with self._surveys.of(name) as survey:
                since, days = self._last_reading(name), days_back(board.now, _DAYS)
                parts = build_brief(board, read_findings(survey), since, survey.workspace.config.quiet_days)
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
            with self._surveys.of(name) as survey:
                listed += [(name, one) for one in read_findings(survey, everything=True)]
        return {"findings": listed[:_ITEMS], "more": len(listed[_ITEMS:])}

    def devices(self, query: Query) -> Values:
        listed = sorted(signed_in(), key=lambda device: device["since"])
        return {"devices": [(device, last_use(device)) for device in listed], "this": query.get("this")}

    def preferences(self, _: Query) -> Values:
        with deliveries.current() as store:
            return {"rows": overview.listed(store), "first": next(iter(self._boards.workspaces))}
