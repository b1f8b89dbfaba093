"""The Standing section of a session file, in which the user's own changes to what stands are listed."""

import re
from collections.abc import Iterator, Sequence

from cockpit.base.files.dates import UnclearDate, When, find_date
from cockpit.core.sessions.entry_parts import (
    DECISION,
    FAILED,
    GOAL,
    INSTRUCTION,
    LOOP,
    SETTLED,
    items_of,
)

STANDING = "standing"
LINE_BREAK = " ⏎ "
TASK, NOTE = "task", "note"
LABELS = {
    TASK: "Next task",
    GOAL: "Goal",
    INSTRUCTION: "User said",
    LOOP: "Open loop",
    DECISION: "Decision",
    FAILED: "Tried and failed",
    NOTE: "Note",
    SETTLED: "Settled",
}
_KINDS = {label.lower(): kind for kind, label in LABELS.items()}
_CHANGE = re.compile(
    rf"(\d{{4}}-\d\d-\d\d(?: \d\d:\d\d)?)? ?(?:({'|'.join(_KINDS)}): *)?(.*)", re.IGNORECASE | re.DOTALL
)


def read_changes(lines: Sequence[str]) -> Iterator[tuple[str, int, str, When | None]]:
    """Each change's kind, line, text and time. A line with no label is an instruction."""
    for index, item in items_of(lines, 0, len(lines), grouped=False):
        found = _CHANGE.fullmatch(item)
        if found is None or not found[2]:
            yield INSTRUCTION, index, item, None
            continue
        try:
            when = find_date(found[1] or "")
        except UnclearDate:
            when = None
        yield _KINDS[found[2].lower()], index, found[3].replace(LINE_BREAK, "\n"), when
