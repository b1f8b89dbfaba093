"""The timesheet: for each day and session, the hours, the amount to bill and what was done."""

import calendar
import csv
import io
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from cockpit.agents.transcript import Tokens
from cockpit.base.files.atomic import create
from cockpit.base.files.dates import local_day
from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.files.phrases import as_typed
from cockpit.base.files.secrets import mask
from cockpit.base.workspace.stays import root_at
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.records import Session, id_order
from cockpit.core.sessions.survey import Survey
from cockpit.features.usage.hours import Hours, read_hours
from cockpit.features.usage.tokens import other_agents, read_usage

Days = tuple[date, date]
"""The first and the last day of a range."""
_DAY = r"\d{4}-\d\d-\d\d"
_IN_DATES = (*calendar.month_name, *calendar.month_abbr, *calendar.day_name, *calendar.day_abbr, "sept")
_NOT_WORDS = {name.lower() for name in (*_IN_DATES, "true", "false")}


@dataclass(frozen=True, slots=True)
class TimesheetRow:
    day: date
    workspace: str
    session: str
    """The session's id, or "" for the threads of no session."""
    name: str
    hours: Hours
    amount: Decimal | None
    """The hours at the session's rate, or None if no rate is set."""
    banks: tuple[str, ...]
    """The summaries of that day's banks."""
    tokens: Tokens
    other_tokens: tuple[int, ...]
    """The total of each agent but the usual one."""
    estimated_usd: float | None

    @property
    def description(self) -> str:
        return mask(" ".join(text if text[-1] in ".!?…。" else f"{text}." for text in self.banks))


def parse_days(text: str, today: date) -> Days:
    """A range as a person types it: "last month", "2026-04", or one or two days."""
    words, monday = " ".join(text.lower().split()), today - timedelta(today.weekday())
    last_month = today.replace(day=1) - timedelta(1)
    named = {
        "today": (today, today),
        "yesterday": (today - timedelta(1), today - timedelta(1)),
        "this week": (monday, today),
        "last week": (monday - timedelta(7), monday - timedelta(1)),
        "this month": (today.replace(day=1), today),
        "last month": (last_month.replace(day=1), last_month),
    }
    if words in named:
        return named[words]
    try:
        if re.fullmatch(r"\d{4}-\d\d", words):
            first = date.fromisoformat(f"{words}-01")
            return first, first.replace(day=calendar.monthrange(first.year, first.month)[1])
        if found := re.fullmatch(rf"({_DAY})(?: ?(?:to|\.\.|–|-)? ?({_DAY}))?", words):
            first, last = date.fromisoformat(found[1]), date.fromisoformat(found[2] or found[1])
            return min(first, last), max(first, last)
    except ValueError as error:
        raise CockpitError(f"“{text}” is no range of days: {error}.") from error
    raise CockpitError(f"Give the days as 2026-04, as 2026-04-01 to 2026-04-15, or as: {', '.join(named)}.")


def _billed_name(workspace: Workspace, day: date) -> str:
    """An unlisted workspace goes by the name that its folder had at the end of that day."""
    end = datetime.combine(day, time.max).timestamp()
    return workspace.name or os.path.basename(root_at(workspace.key, end) or workspace.root)


def _amount(workspace: Workspace, session: Session | None, hours: Hours) -> Decimal | None:
    """The amount comes from the hours as the CSV rounds them, so that a client can check it."""
    config = workspace.config
    rate = config.rates.get(workspace.name or workspace.root.name, config.rate or None)
    if session and session.rate is not None:
        rate = session.rate
    if rate is None:
        return None
    return (Decimal(str(rate)) * Decimal(str(hours.as_json()["hours"]))).quantize(
        Decimal("0.01"), ROUND_HALF_UP
    )


def _banks(sessions: Iterable[Session]) -> dict[tuple[date, str], list[str]]:
    found: dict[tuple[date, str], list[str]] = {}
    for session in sessions:
        for entry in session.banks:
            if entry.when and (summary := as_typed(entry.summary)):
                found.setdefault((local_day(entry.when.ts), session.id), []).append(summary)
    return found


def read_timesheet(
    survey: Survey, days: Days, *, everywhere: bool = False, priced: bool = True
) -> list[TimesheetRow]:
    """One row for each day and session that has hours or tokens. Prices take a third of a second to load."""
    used = read_usage(survey, everywhere=everywhere)
    sheet = read_hours(survey, everywhere=everywhere)
    hours = {(day, key): part for key, parts in sheet.items() for day, part in parts.items()}
    tokens, *others = (
        {(day, key): count for key in usage.files for day, count in usage.by_day(key).items()}
        for usage in (used, *used.others.values())
    )
    estimates = {}
    if priced:
        from cockpit.features.usage.prices import estimate

        estimates = estimate(survey, *days, everywhere=everywhere)
    sessions = {session.id: session for session in (*survey.files.archived(), *survey.sessions)}
    banks, rows = _banks(sessions.values()), []
    worked = (key for key in set(hours).union(tokens, *others) if days[0] <= key[0] <= days[1])
    for key in sorted(worked, key=lambda key: (key[0], id_order(key[1] or "0"))):
        (day, number), spent = key, hours.get(key, Hours())
        session = sessions.get(number)
        rows.append(
            TimesheetRow(
                day,
                "" if everywhere else _billed_name(survey.workspace, day),
                number,
                session.name if session else "",
                spent,
                # The hours of the whole machine are not one client's to pay.
                None if everywhere and not session else _amount(survey.workspace, session, spent),
                tuple(dict.fromkeys(banks.get(key, ()))),
                tokens.get(key, Tokens()),
                tuple(other.get(key, Tokens()).total for other in others),
                estimates.get(key, 0 if priced else None),
            )
        )
    return rows


def _as_text(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running `=1+1`, or converting `1E5`, `Mar 3` or `TRUE`."""
    words = re.findall(r"[^\W\d_]+", text.lower())
    shortest = 3 if any(map(str.isdigit, text)) and text.isascii() else 1
    has_word = any(len(word) >= shortest and word not in _NOT_WORDS for word in words)
    is_formula = text.lstrip()[:1] in "=+-@#＝＋－＠"
    return f"'{text}" if text and (is_formula or not has_word) else text


def timesheet_csv(rows: Iterable[TimesheetRow]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    counts = [*Hours().as_json(), *Tokens().as_json(), *(f"{agent}_tokens" for agent in other_agents())]
    writer.writerow(
        ["day", "workspace", "session", "name", *counts, "description", "amount", "estimated_usd"]
    )
    for row in rows:
        names = row.day, _as_text(row.workspace), row.session, _as_text(row.name)
        figures = *row.hours.as_json().values(), *row.tokens.as_json().values(), *row.other_tokens
        dollars = None if row.estimated_usd is None else f"{row.estimated_usd:.4f}"
        writer.writerow([*names, *figures, _as_text(row.description), row.amount, dollars])
    return text.getvalue()


def export_timesheet(rows: Iterable[TimesheetRow], path: Path) -> None:
    """Write a new file. Without the mark at its start, Excel would not read it as UTF-8."""
    if not create(path, timesheet_csv(rows).encode("utf-8-sig", "replace")):
        raise FileError(path, "it exists already; choose another name")
