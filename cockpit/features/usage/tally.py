"""How often each command and action is used, in all workspaces. Only names are kept, on this machine."""

import contextlib
import os
import time
from collections import Counter

from cockpit.base.files import state_file
from cockpit.base.files.errors import FileError
from cockpit.base.files.folders import state_folder
from cockpit.base.files.state_records import Count

_DAYS_KEPT = 90
_Days = dict[str, dict[str, Count]]
"""The uses of each name on each day. Every command writes this, so it is checked without msgspec."""


def _path() -> str:
    return os.path.join(state_folder(), "tally.json")


def count_use(name: str) -> None:
    """Count a use of a command or an action. This never fails, since a count is not worth the command."""
    with (
        contextlib.suppress(FileError, OSError),
        state_file.edit(_path(), _Days, lean=True, hurried=True) as days,
    ):
        today = days.setdefault(time.strftime("%Y-%m-%d"), {})
        today[name] = today.get(name, 0) + 1
        for day in sorted(days)[:-_DAYS_KEPT]:
            del days[day]


def uses_since(first_day: str) -> list[tuple[str, int]]:
    total: Counter[str] = Counter()
    for day, counts in state_file.load(_path(), _Days, lean=True).items():
        total.update(counts if day >= first_day else {})
    return total.most_common()
