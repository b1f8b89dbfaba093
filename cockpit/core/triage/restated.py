"""Bullets that only repeat, point to or count the tasks that a file sets out elsewhere."""

import re
from collections import defaultdict
from collections.abc import Sequence

from cockpit.base.files.markdown import words
from cockpit.core.triage.layout import Found

_POINTER = re.compile(r"\((?:see )?(?:task|item)s? #?(\d+)[^()]*\)|^(?:task|item)s? #?(\d+)\b", re.IGNORECASE)
_COUNT = re.compile(
    r"[^:：]{1,40}[:：]\W*\d+(?:/\d+)? (?:\w+ )?(?:task|item)s?\s*(?:$|[(,;—–-])", re.IGNORECASE
)
_NUMBER = re.compile(r"#+\W*(?:task |item )?#?(\d+)", re.IGNORECASE)
_SUMMING_UP = re.compile(r"\b(?:next steps|quick wins|recommend\w*|summary|recap|action plan)\b")
_FILLERS = frozenset(("a", "add", "an", "and", "fix", "for", "implement", "of", "or", "remove", "the", "to"))
_EFFORT = re.compile(r"\([^()]*\)$")


def _name(task: Found) -> str:
    return words(_EFFORT.sub("", task.title))


def _shortened(tasks: list[Found]) -> set[int]:
    """The lines of the bullets in a closing summary that name an earlier section's task in fewer words."""
    found, holders = set(), defaultdict[str, set[int]](set)
    for place, task in enumerate(tasks):
        own = set(_name(task).split()) - _FILLERS
        is_bare = task.style == "list" and task.fields.keys() <= {"status"}
        if is_bare and len(own) > 1 and any(_SUMMING_UP.search(words(title)) for title in task.sections):
            earlier = set.intersection(*sorted((holders[word] for word in own), key=len))
            if any(tasks[other].sections != task.sections for other in earlier):
                found.add(task.start)
        for word in own:
            holders[word].add(place)
    return found


def without_restated(tasks: list[Found], lines: Sequence[str]) -> list[Found]:
    """The tasks without the bullets that restate one. A bullet with a box or a date is always a task."""
    set_out = [task for task in tasks if task.style == "heading"]
    numbers = {match[1] for task in set_out if (match := _NUMBER.match(lines[task.start].lstrip()))}
    names = set(map(_name, set_out))
    shortened = _shortened(tasks) if set_out and any(task.style == "list" for task in tasks) else set()

    def restates(task: Found) -> bool:
        if task.start in shortened:
            return True
        if task.style != "list" or task.fields:
            return False
        pointer = _POINTER.search(task.title)
        points = pointer is not None and (pointer[1] or pointer[2]) in numbers
        return points or _name(task) in names or bool(_COUNT.match(task.title))

    return [task for task in tasks if not restates(task)] if set_out else tasks
