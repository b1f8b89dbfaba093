"""The one date parser. Times are epoch seconds throughout Cockpit; text with no zone is local."""

import contextlib
import re
import time
from datetime import UTC, date, datetime, timedelta, timezone
from typing import NamedTuple

from cockpit.base.files.limits import MAX_LINE

DAY = 86_400

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAME = (
    r"(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_USUAL = re.compile(r"[^\d]*(20\d\d-\d\d-\d\d( \d\d:\d\d)?)")
_FORMS = (
    rf"(?<!\d){_YEAR}[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)(?!\d)日?",
    rf"(?<![\w-]){_YEAR}(?P<month>[01]\d)(?P<day>[0-3]\d)(?![\d-])",
    rf"\b{_DAY}[ -](?:of )?{_NAME},?[ -]{_YEAR}\b",
    rf"\b{_NAME} {_DAY},? {_YEAR}\b",
    rf"\b{_DAY}-{_NAME}-(?P<year>\d\d)\b",
    rf"(?<![\d.])(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}\b",
    rf"(?<![\d/])(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/]{_YEAR}\b",
    r"(?<![\d/])(?P<first>\d\d?)/(?P<second>\d\d?)/(?P<year>\d\d)(?![\d/])",
)
_WITHOUT_YEAR = (rf"\b{_NAME} {_DAY}\b(?!:)", rf"(?<![:\d])\b{_DAY} {_NAME}")
_CLOCK = (
    r"(?<![\d:])(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?"
    r"(?: ?(?P<utc>Z|UTC|GMT)\b)?(?: ?(?P<sign>[+-])(?P<zone>0\d|1[0-4]):?(?P<zone_minute>00|30|45)(?!\d))?"
)
DATE = (
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}"
    r"|\d\d?(?:st|nd|rd|th)?[ -][a-z]{3,9}\.?,?[ -]\d{4}|[a-z]{3,9}\.? \d\d?(?:st|nd|rd|th)?,? \d{4})"
    r"(?:[ T]\d\d?:\d\d\S*)?"
)
"""Where a date stands in a longer pattern, ignoring case. `find_date` then says what it means."""


class When(NamedTuple):
    ts: float
    timed: bool
    """Whether the text gave a time. If it gave only a day, `ts` is that day's local midnight."""


class UnclearDate(ValueError):
    """The text holds a date that is impossible, or could be read in two ways."""


def find_date(text: str, now: float | None = None) -> When | None:
    """The first date anywhere in `text`. A day with no year counts only when `now` is given."""
    if not any(map(str.isdigit, text[:MAX_LINE])):
        return None
    if usual := _USUAL.fullmatch(text):
        with contextlib.suppress(ValueError):
            return When(datetime.fromisoformat(usual[1]).timestamp(), bool(usual[2]))
    text = text[:MAX_LINE].replace("\xa0", " ").replace("\u202f", " ")
    for forms in (_FORMS[:1], _FORMS[1:], _WITHOUT_YEAR if now else ()):
        matches = [match for form in forms if (match := re.search(form, text, re.IGNORECASE))]
        if matches:
            match = min(matches, key=lambda found: found.start())
            try:
                day = _day(match, now or 0)
                rest = f"{text[match.end() :]} | {text[: match.start()]}"
                clock = re.search(_CLOCK, rest, re.IGNORECASE)
                return When(_at(day, clock), True) if clock else When(day_start(day), False)
            except UnclearDate:
                raise
            except (ValueError, OverflowError, OSError):
                raise UnclearDate(f"{match[0]} is not a real date and time") from None
    return None


def _day(match: re.Match[str], now: float) -> date:
    found = match.groupdict()
    if "first" in found:
        day, month = sorted((int(found["first"]), int(found["second"])), reverse=True)
        if day <= 12 and day != month:
            raise UnclearDate(f"{match[0]} could be day-first or month-first; write it as YYYY-MM-DD")
    else:
        day = int(found["day"])
        month = _MONTHS.index(found["name"][:3].lower()) + 1 if "name" in found else int(found["month"])
    if "year" in found:
        year = int(found["year"])
        return date(year + 2000 if year < 100 else year, month, day)
    tomorrow = local_day(now + DAY)
    return date(tomorrow.year - ((month, day) > (tomorrow.month, tomorrow.day)), month, day)


def _at(day: date, clock: re.Match[str]) -> float:
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"].lower() == "p" else 0)
    zone = None
    if clock["utc"] or clock["sign"]:
        offset = timedelta(hours=int(clock["zone"] or 0), minutes=int(clock["zone_minute"] or 0))
        zone = timezone(-offset if clock["sign"] == "-" else offset)
    start = datetime(day.year, day.month, day.day, hour, int(clock["minute"]), tzinfo=zone)
    return start.timestamp() + float((clock["second"] or "0").replace(",", "."))


def _written_time(text: str) -> float | None:
    try:
        ts = datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError, OSError):
        try:
            when = find_date(text)
        except UnclearDate:
            return None
        ts = when.ts if when else 0
    return ts if 1e8 < ts < 4e9 else None


def timestamp(value: object) -> float | None:
    """A log's time: ISO or other date text, or epoch seconds or milliseconds."""
    if isinstance(value, str):
        if value[4:5] == "-" or not re.fullmatch(r"\d{9,}(?:\.\d+)?", value.strip()):
            return _written_time(value)
        value = float(value)
    if isinstance(value, int | float) and 1e8 < value < 4e12:
        seconds = value / 1000 if value > 1e11 else float(value)
        return seconds if seconds < 4e9 else None
    return None


def stamp_seconds(text: str) -> float:
    """The quick way, for the ISO stamp on each of a transcript's rows. 0 when it is not a likely time."""
    try:
        ts = datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0
    return ts if 1e8 < ts < 4e9 else 0


def local_day(ts: float) -> date:
    return date.fromtimestamp(ts)


def day_start(day: date) -> float:
    if abs((day - date(1970, 1, 1)).days) <= 1:
        return 0  # A time of about zero is a stand-in, and Windows cannot place the days around it.
    return datetime(day.year, day.month, day.day).timestamp()


def month_start(ts: float) -> float:
    return day_start(local_day(ts).replace(day=1))


def days_back(now: float, days: int) -> list[date]:
    """The last `days` local days, oldest first, ending today."""
    return [local_day(now) - timedelta(days=back) for back in range(days - 1, -1, -1)]


def iso(ts: float | None) -> str | None:
    # By way of UTC, since Windows cannot find the offset of a naive time near 1970.
    return None if ts is None else datetime.fromtimestamp(ts, UTC).astimezone().isoformat(timespec="seconds")


def minute(ts: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(ts))


def short(ts: float, now: float | None = None, *, timed: bool = True) -> str:
    """A date for the screen: "Apr 24 22:50", or "22:50" on the day of `now`."""
    today = now is not None and local_day(ts) == local_day(now)
    if not timed:
        form = "%b %d"
    elif today:
        form = "%H:%M"
    else:
        form = "%b %d %H:%M"
    return time.strftime(form, time.localtime(ts))
