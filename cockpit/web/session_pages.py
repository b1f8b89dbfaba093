"""Each method here reads one tab of a session: its conversation, its changes, what stands or its banks."""

import itertools
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from cockpit.base.files.errors import CockpitError
from cockpit.base.workspace import diffs
from cockpit.base.workspace.diffs import DiffLine, FileCounts
from cockpit.core.board.conversation import Bookmark, read_page
from cockpit.core.board.records import BoardRow
from cockpit.core.review.branch_state import read_branch_state
from cockpit.core.review.changes import Changes
from cockpit.core.review.review import read_review
from cockpit.core.sessions.entry_parts import INSTRUCTION
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.standing import KINDS, what_stands
from cockpit.core.sessions.standing_section import LABELS, NOTE
from cockpit.features.changes.pull_request import can_open_one
from cockpit.web.boards import Boards
from cockpit.web.surveys import Surveys

Values = dict[str, Any]
Query = Mapping[str, str]
_OF_A_FILE, _OF_A_PAGE, _OPEN_FILES, _BANKS = 300, 2000, 50, 20
_BOOKMARK = re.compile(r"(.+):(\d{0,15}):(\d{1,9})")


class ShownFile(NamedTuple):
    counts: FileCounts
    lines: list[DiffLine]
    rest: int | None
    """The lines that are left out begin here. It is None if there are none."""


def number_in(query: Query, name: str) -> int:
    typed = query.get(name, "")
    return int(typed) if typed.isdecimal() and len(typed) < 15 else 0


def bookmark_in(query: Query) -> Bookmark | None:
    found = _BOOKMARK.fullmatch(query.get("before", ""))
    return Bookmark(found[1], int(found[2]) if found[2] else None, int(found[3])) if found else None


def _part_of(changes: Changes, file: FileCounts, start: int, most: int) -> ShownFile:
    # The first line only names the file.
    lines = list(
        itertools.islice(diffs.diff_lines(changes.top, changes.base, file), start + 1, start + most + 2)
    )
    return ShownFile(file, lines[:most], start + most if lines[most:] else None)


def _shown_files(changes: Changes, query: Query) -> Iterator[ShownFile]:
    """Each file has its own share of the page, and a page of its own for the rest."""
    if name := query.get("file"):
        start = number_in(query, "from")
        yield from (_part_of(changes, file, start, _OF_A_PAGE) for file in changes.files if file.path == name)
        return
    room = _OF_A_PAGE
    for at, file in enumerate(changes.files):
        shown = (
            _part_of(changes, file, 0, _OF_A_FILE)
            if room > 0 and at < _OPEN_FILES
            else ShownFile(file, [], 0)
        )
        room -= len(shown.lines)
        yield shown


class SessionPages:
    def __init__(self, boards: Boards, surveys: Surveys) -> None:
        self._boards, self._surveys = boards, surveys

    def _row(self, query: Query) -> BoardRow:
        for row in self._boards.whole.rows:
            if (row.workspace, row.owner) == (query.get("in", ""), query.get("n")):
                return row
        raise CockpitError("There is no such session. It may have been archived.")

    def _filed(self, query: Query) -> tuple[BoardRow, Session]:
        row = self._row(query)
        if row.session is None:
            raise CockpitError("This thread is in no session.")
        return row, row.session

    def session(self, query: Query) -> Values:
        row = self._row(query)
        return {"row": row, "page": read_page(row, bookmark_in(query))}

    def changes(self, query: Query) -> Values:
        row, _ = self._filed(query)
        values: Values = {"row": row, "review": None, "why_not": "", "one_file": query.get("file", "")}
        with self._surveys.of(row.workspace) as survey:
            # The board's copy of the session may be older than this survey's.
            session = survey.session(row.id)
            values["state"] = read_branch_state(survey, session)
            try:
                review = read_review(survey, session)
            except CockpitError as error:
                return values | {"why_not": str(error)}
        has_news = bool(review.new.files) and review.new is not review.everything
        is_everything = not has_news or "all" in query
        changes = review.everything if is_everything else review.new
        values |= {"review": review, "changes": changes, "files": list(_shown_files(changes, query))}
        values["has_gh"] = changes.on_branch and can_open_one(survey.workspace)
        return values | {"has_news": has_news, "is_everything": is_everything}

    def standing(self, query: Query) -> Values:
        row, session = self._filed(query)
        board = self._boards.boards[row.workspace]
        lines = what_stands(session, [one.session for one in board.rows if one.session])
        kinds = [kind for kind in KINDS if kind != NOTE]
        return {"row": row, "lines": lines, "labels": LABELS, "kinds": kinds, "usual": INSTRUCTION}

    def banks(self, query: Query) -> Values:
        """`line` names an entry that must be on the page, and `until` counts the entries up to its last."""
        row, session = self._filed(query)
        line = number_in(query, "line")
        found = sum(entry.line <= line for entry in session.banks)
        until = found or number_in(query, "until") or len(session.banks)
        earlier = max(0, until - _BANKS)
        entries = session.banks[earlier:until]
        return {"row": row, "entries": entries, "earlier": earlier, "later": len(session.banks[until:])}
