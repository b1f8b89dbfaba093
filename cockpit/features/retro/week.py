"""A retro counts one week's work, beside the week before."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

from cockpit.agents.transcript import Tokens
from cockpit.base.files.dates import UnclearDate, day_start, find_date, local_day
from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace.git import commit_times
from cockpit.core.sessions.fanout import calls_since
from cockpit.core.sessions.fanout_log import fanout_log
from cockpit.core.sessions.survey import Survey
from cockpit.core.timeline.learnings import Learning
from cockpit.core.timeline.scores import Score, read_scores
from cockpit.core.triage.backlog import Backlog
from cockpit.core.triage.trend import added_and_closed
from cockpit.features.retro.chronicle import Chronicle
from cockpit.features.usage.tokens import read_usage

WEEK = timedelta(days=7)


def monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())


def named_week(text: str, now: float) -> date:
    """Return the Monday of "this", "last", an ISO week such as 2026-W17, or the week that holds a date."""
    text = text.strip().lower()
    if text == "this":
        return monday_of(local_day(now))
    if text == "last":
        return monday_of(local_day(now)) - WEEK
    try:
        if week := re.fullmatch(r"(20\d\d)-?w(\d\d?)", text):
            return date.fromisocalendar(int(week[1]), int(week[2]), 1)
        when = find_date(text, now)
    except UnclearDate as error:
        raise CockpitError(f"{error}.") from None
    except ValueError:
        when = None
    if when and when.ts > 1e8:
        return monday_of(local_day(when.ts))
    raise CockpitError(f"“{text}” is not a week. Give this, last, 2026-W17, or a day such as 2026-04-24.")


@dataclass(frozen=True, slots=True)
class Week:
    monday: date
    skills: dict[str, Counter[str]]
    """This counts the runs of each skill on each branch, with the busiest branch first."""
    scores: list[Score]
    learned: list[Learning]
    applied: Counter[str]
    banks: Counter[str]
    checkpoints: int
    compactions: int
    items_added: int
    items_closed: int
    fanout: Counter[str]
    tokens: Counter[str]
    commits: int

    @property
    def name(self) -> str:
        return f"{self.monday:%G-W%V}"

    @property
    def sunday(self) -> date:
        return self.monday + timedelta(days=6)

    @property
    def sessions(self) -> list[str]:
        """Return the sessions that did anything, with the most tokens first."""
        return sorted({*self.tokens, *self.banks, *self.fanout}, key=lambda key: (-self.tokens[key], key))

    @property
    def totals(self) -> dict[str, float | None]:
        return {
            "skill_runs": sum(runs.total() for runs in self.skills.values()),
            "health": self.scores[-1].score if self.scores else None,
            "learnings_added": len(self.learned),
            "learnings_applied": self.applied.total(),
            "banks": self.banks.total(),
            "checkpoints": self.checkpoints,
            "compactions": self.compactions,
            "items_closed": self.items_closed,
            "items_added": self.items_added,
            "fanout": self.fanout.total(),
            "tokens": self.tokens.total(),
            "commits": self.commits,
        }


@dataclass(frozen=True, slots=True)
class Retro:
    week: Week
    before: Week
    scores: list[Score]
    """This holds every score until the week's end, oldest first."""
    names: dict[str, str]
    running: bool
    """Whether the week is not over yet, and so is compared with a longer one."""

    def label(self, session: str) -> str:
        return f"{session} {self.names.get(session, '')}".strip() or "No session"


def read_retro(survey: Survey, chronicle: Chronicle, monday: date) -> Retro:
    workspace, since = survey.workspace, day_start(monday - WEEK)
    names = {session.id: session.name for session in survey.sessions}
    entries, scores = chronicle.read(survey), read_scores(chronicle.folders)[0]
    first_rows: dict[tuple[str, str], Learning] = {}
    for row in sorted(chronicle.learnings.rows(), key=lambda row: row.ts or 0):
        first_rows.setdefault((row.key, row.type), row)
    log = fanout_log(workspace)
    log.refresh()
    calls = [
        call for call in calls_since(survey, log.records, since, survey.unfiled(since)) if call.is_dispatch
    ]
    usage = read_usage(survey, everywhere=False)
    spent = {owner: usage.by_day(owner) for owner in usage.files}
    items = Backlog(workspace).items(survey.sessions, survey.now)
    commits = commit_times(workspace.root, since)

    def week(first: date) -> Week:
        start, end = day_start(first), day_start(first + WEEK)
        during = [entry for entry in entries if start <= entry.ts < end]
        kinds = Counter(entry.kind for entry in during)
        skills: dict[str, Counter[str]] = {}
        for entry in during:
            if entry.kind == "skill":
                skills.setdefault(entry.branch, Counter())[entry.skill] += 1
        tokens = {
            owner: Tokens.sum(used for day, used in days.items() if first <= day < first + WEEK).total
            for owner, days in spent.items()
        }
        added, closed = added_and_closed(workspace, items, start, end)
        return Week(
            first,
            dict(sorted(skills.items(), key=lambda pair: (-pair[1].total(), pair[0]))),
            [score for score in scores if start <= score.ts < end],
            [row for row in first_rows.values() if start <= (row.ts or 0) < end],
            Counter(entry.title for entry in during if entry.kind == "applied"),
            Counter(entry.session for entry in during if entry.kind == "bank"),
            kinds["checkpoint"],
            kinds["compaction"],
            added,
            closed,
            Counter(call.owner if call.owner in names else "" for call in calls if start <= call.ts < end),
            +Counter(tokens),
            sum(start <= ts < end for ts in commits),
        )

    end = day_start(monday + WEEK)
    known = [score for score in scores if score.ts < end]
    return Retro(week(monday), week(monday - WEEK), known, names, day_start(monday) <= survey.now < end)
