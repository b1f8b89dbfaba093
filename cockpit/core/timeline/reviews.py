"""The verdicts in `<branch>-reviews.jsonl`. A model writes them, and not always on one line."""

import json
from pathlib import Path
from typing import Any

from cockpit.base.files import phrases
from cockpit.base.files.errors import FileError
from cockpit.base.files.limits import MAX_LINE, TOO_DEEP, is_too_deep
from cockpit.base.files.paths import Memo, listing
from cockpit.base.files.problems import Problem
from cockpit.base.files.text import read_document
from cockpit.core.timeline.entry import TimelineEntry, skill_name
from cockpit.core.timeline.fields import known_branch, number, text, time_of
from cockpit.core.timeline.folders import TimelineFolders

_ENDING = "-reviews.jsonl"
_AUDIT_TRAIL = ("autoplan-voices", "design-outside-voices")
_LONGEST_RECORD = 10 * MAX_LINE
_decode = json.JSONDecoder().raw_decode


def _entry(record: dict[str, Any], path: Path, line: int) -> TimelineEntry:
    skill = skill_name(text(record.get("skill"))) or "review"
    counts = (record.get(key) for key in ("issues_found", "findings"))
    numbers = (len(found) if isinstance(found, list) else number(found) for found in counts)
    issues = next((found for found in numbers if found is not None), None)
    return TimelineEntry(
        time_of(record),
        "review",
        skill,
        known_branch(record.get("branch") or path.name.removesuffix(_ENDING)),
        outcome=text(record.get("status")).lower(),
        title="" if issues is None else phrases.count(int(issues), "finding"),
        path=path,
        line=line,
    )


def read_reviews(path: Path) -> tuple[list[TimelineEntry], list[Problem]]:
    try:
        document = read_document(path)
    except FileError as error:
        return [], [Problem(path, None, error.cause)]
    whole = document.text
    entries, skipped = [], []
    start = taken = 0
    for index, line in enumerate(document.lines, 1):
        if start >= taken and line.strip():
            try:
                first = start + len(line) - len(line.lstrip())
                # Only a part of the text, since each error counts the lines before it.
                record, length = _decode(whole[first : first + len(line) + _LONGEST_RECORD])
                if not isinstance(record, dict):
                    raise ValueError("it is not a JSON object")
                if is_too_deep(record):
                    raise ValueError(TOO_DEEP)
                taken = first + length
                entries.append(_entry({key.lower(): value for key, value in record.items()}, path, index))
            except RecursionError:
                skipped.append((index, TOO_DEEP))
            except ValueError as error:
                skipped.append(
                    (index, "it is not JSON" if isinstance(error, json.JSONDecodeError) else str(error))
                )
        start += len(line) + 1
    more = f" (and {len(skipped) - 1} more)" if skipped[1:] else ""
    problems = [Problem(path, index, f"skipped this line: {cause}{more}") for index, cause in skipped[:1]]
    return [entry for entry in entries if entry.skill not in _AUDIT_TRAIL], problems


class Reviews:
    def __init__(self, timeline: TimelineFolders) -> None:
        self._timeline = timeline
        self._read = Memo(read_reviews)
        self.problems: list[Problem] = []

    def entries(self) -> list[TimelineEntry]:
        """The reviews as entries of the timeline, newest first."""
        folders = self._timeline.folders
        parsed = [
            self._read(folder / n) for folder in folders for n in listing(folder) if n.endswith(_ENDING)
        ]
        self.problems = [problem for _, problems in parsed for problem in problems]
        return sorted((entry for entries, _ in parsed for entry in entries), key=lambda entry: -entry.ts)
