"""Bullets that only repeat, point to or count the tasks that a file sets out elsewhere."""

import re
from collections.abc import Sequence

from cockpit.base.files.markdown import words
from cockpit.core.triage.layout import Found

_POINTER = re.compile(r"\((?:see )?(?:task|item)s? #?(\d+)[^()]*\)|^(?:task|item)s? #?(\d+)\b", re.IGNORECASE)
_COUNT = re.compile(
    r"[^:：]{1,40}[:：]\W*\d+(?:/\d+)? (?:\w+ )?(?:task|item)s?\s*(?:$|[(,;—–-])", re.IGNORECASE
)
_NUMBER = re.compile(r"#+\W*(?:task |item )?#?(\d+)", re.IGNORECASE)
_EFFORT = re.compile(r"\([^()]*\)$")


def _name(task: Found) -> str:
    return words(_EFFORT.sub("", task.title))


def without_restated(tasks: list[Found], lines: Sequence[str]) -> list[Found]:
    """A bullet with a box, a status or a date of its own is always a task."""
    set_out = [task for task in tasks if task.style == "heading"]
    numbers = {match[1] for task in set_out if (match := _NUMBER.match(lines[task.start].lstrip()))}
    names = set(map(_name, set_out))

    def restates(task: Found) -> bool:
        if task.style != "list" or task.fields:
            return False
        pointer = _POINTER.search(task.title)
        points = pointer is not None and (pointer[1] or pointer[2]) in numbers
        return points or _name(task) in names or bool(_COUNT.match(task.title))

    return [task for task in tasks if not restates(task)] if set_out else tasks
