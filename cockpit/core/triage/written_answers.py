"""An item with no session has nobody to tell, so its answer is written into the item itself."""

import re
import time
from dataclasses import replace
from itertools import takewhile

from cockpit.base.files.dates import local_day
from cockpit.base.files.errors import FileError
from cockpit.base.files.phrases import clean
from cockpit.base.files.text import Document, edit_document
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.triage.boxes import BULLET
from cockpit.core.triage.documents import item_reader
from cockpit.core.triage.layout import cell_spans
from cockpit.core.triage.records import Item

_OPENING = r"Answered on \d{4}-\d\d-\d\d: “"
_LINE = re.compile(rf"\s*(?:- )?{_OPENING}.*”\s*")
_IN_CELL = re.compile(rf" ?(?:<!-- {_OPENING}[^”]*” -->|{_OPENING}[^”]*”)")


def _forms(item: Item, words: str) -> list[list[str]]:
    """Return the item's lines with the words in place of any earlier answer, in each way worth trying."""
    if item.style == "table":
        row = _IN_CELL.sub("", item.lines[0])
        if not words:
            return [[row]]
        end = len(row[: cell_spans(row)[-1][1]].rstrip())
        return [[f"{row[:end]} {form}{row[end:]}"] for form in (words, f"<!-- {words} -->")]
    lines = [line for line in item.lines if not _LINE.fullmatch(line)]
    if not words:
        return [lines]
    end = max(at for at, line in enumerate(lines) if line.strip()) + 1
    bullet = BULLET.match(lines[0]) if item.style == "list" else None
    indent = re.sub(r"\S", " ", bullet[0]) if bullet else ""
    return [[*lines[:end], f"{indent}{mark}{words}", *lines[end:]] for mark in ("- ", "")]


def _meaning(items: list[Item]) -> list[object]:
    return [(one.id, one.open, one.status, one.session, one.waits_on_user, one.added) for one in items]


def write_answer(workspace: Workspace, item: Item, answer: str) -> None:
    """Write the answer in place of any earlier one. An empty answer only takes the earlier one out."""
    now = time.time()
    read, words = item_reader(workspace, now), ""
    if answer:
        plain = re.sub(r"[\\`*_\[\]<>|]", r"\\\g<0>", " ".join(clean(answer).replace("”", '"').split()))
        words = f"Answered on {local_day(now)}: “{plain}”"

    def edit(document: Document) -> None:
        document.refuse_conflict()
        before = read(document)
        current = next((one for one in before if one.id == item.id), None)
        if current is None:
            raise FileError(document.path, f"“{item.title}” has changed meanwhile; look at it again")
        start, end = current.line - 1, current.line - 1 + len(current.lines)
        for form in _forms(current, words):
            tried = replace(document, lines=[*document.lines[:start], *form, *document.lines[end:]])
            if _meaning(read(tried)) == _meaning(before):
                # The lines that stay keep their own line ends, but for the last, which may have none.
                pairs = zip(current.lines[:-1], form[:-1], strict=False)
                same = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
                document.splice(start + same, end, form[same:])
                return
        raise FileError(document.path, f"the answer would change how “{item.title}” is read; add it by hand")

    edit_document(item.path, edit)
