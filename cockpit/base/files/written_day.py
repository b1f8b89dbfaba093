"""This module finds the day on which a file says that it was written, which a copy or a clone keeps."""

import re
from collections.abc import Sequence

from cockpit.base.files.dates import DATE, timestamp

_IN_NAME = re.compile(r"(?<!\d)(20\d\d)[-_.]?([01]\d)[-_.]?([0-3]\d)(?!\d)")
_DATELINE = re.compile(
    rf"[\W_]*(?:date|(?:last )?updated|created|written|generated)(?: by \S+)?(?: on)?[\s:*_]+({DATE})",
    re.IGNORECASE,
)
_OPENING = 8


def day_in_name(name: str) -> float | None:
    day = _IN_NAME.search(name)
    return timestamp("-".join(day.groups())) if day else None


def day_in_dateline(body: Sequence[str]) -> float | None:
    """This reads an opening line such as "**Updated:** 2026-03-02". Of several, the latest counts."""
    found = (timestamp(match[1]) for line in body[:_OPENING] if (match := _DATELINE.match(line)))
    return max(filter(None, found), default=None)
