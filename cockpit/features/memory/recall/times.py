"""This module reads the days that a phrase in a question stands for, such as "yesterday" or "in March"."""

import re
from datetime import date, timedelta

from cockpit.base.files.dates import day_start, local_day

_DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_MONTHS = "january february march april may june july august september october november december"
_NUMBERS = {"a": 1, "an": 1, "couple of": 2, "couple": 2, "few": 4, "several": 5}
_NUMBERS |= {word: n for n, word in enumerate(("one", "two", "three", "four", "five", "six", "seven"), 1)}
_COUNT = "|".join([r"\d{1,3}", *map(re.escape, _NUMBERS)])
_UNITS = {"day": 1, "week": 7, "month": 30}
_PHRASE = re.compile(
    rf"""\b(?:
    (?P<day>(?:the\ )?day\ before\ yesterday|yesterday|last\ night
        |today|this\ (?:morning|afternoon|evening))(?:'s)?
    |(?:a\ )?(?P<ago>{_COUNT})\ (?P<ago_unit>day|week|month)s?\ (?:ago|back)
    |(?:(?:in|over|during|within)\ )?(?:the\ (?:last|past)|past|last(?=\ \w+\ \w+s\b))
        (?:\ (?P<span>{_COUNT}))?\ (?P<span_unit>day|week|month)s?
    |(?P<which>this|last)\ (?P<period>week|month|year)
    |(?:on|last)\ (?P<weekday>{"|".join(_DAYS)})
    |(?:in|during|last)\ (?P<month>{_MONTHS.replace(" ", "|")})(?:\ (?P<year>20\d\d))?
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)


def _number(text: str | None) -> int:
    return int(text) if text and text.isdecimal() else _NUMBERS.get(text or "a", 1)


def _month(year: int, month: int) -> tuple[date, date]:
    return date(year, month, 1), date(year + month // 12, month % 12 + 1, 1) - timedelta(1)


def _days(said: dict[str, str], today: date) -> tuple[date, date]:
    """Return the first and the last day of the phrase."""
    if day := said.get("day"):
        back = 2 if "before" in day else day in ("yesterday", "last night")
        return today - timedelta(back), today - timedelta(back)
    if "ago" in said:
        unit = _UNITS[said["ago_unit"]]
        then, slack = today - timedelta(_number(said["ago"]) * unit), 2 if said["ago"] == "few" else unit // 2
        return then - timedelta(slack), then + timedelta(slack)
    if "span_unit" in said:
        return today - timedelta(_number(said.get("span")) * _UNITS[said["span_unit"]]), today
    if "weekday" in said:
        then = today - timedelta((today.weekday() - _DAYS.index(said["weekday"]) - 1) % 7 + 1)
        return then, then
    if "month" in said:
        month = _MONTHS.split().index(said["month"]) + 1
        return _month(int(said.get("year") or today.year - (month > today.month)), month)
    back = said["which"] == "last"
    if said["period"] == "week":
        monday = today - timedelta(today.weekday() + 7 * back)
        return monday, monday + timedelta(6)
    if said["period"] == "year":
        return date(today.year - back, 1, 1), date(today.year - back, 12, 31)
    inside = today.replace(day=1) - timedelta(back)
    return _month(inside.year, inside.month)


def time_in(query: str, now: float) -> tuple[str, float, float] | None:
    """Return the query without its phrase of time, and the moments between which that phrase lies."""
    found = _PHRASE.search(query[:2000])
    if not (found and found[0].isascii()):
        return None
    first, last = _days(
        {name: text.lower() for name, text in found.groupdict().items() if text}, local_day(now)
    )
    return query[: found.start()] + query[found.end() :], day_start(first), day_start(last + timedelta(1))
