"""This module splits a note or a canonical file into statements: its lines and rows, or its JSON values."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cockpit.base.files import markdown
from cockpit.base.files.dates import DATE, timestamp
from cockpit.base.files.json_text import parse_json
from cockpit.features.memory.notes import Note

_LONGEST = 1000
_NEW_STATEMENT = re.compile(r"\s*(?:[-*+|>]\s|\d+[.)]\s|[*_]*[\w ]{1,40}[*_]*:[*_]*\s)")
_OPENING_DAY = re.compile(rf"\W*(?:(?:updated?|as of|since|from)\W+)?({DATE})", re.IGNORECASE)
_TABLE_RULE = re.compile(r"(?=.*\|)[\s|:]*--[\s|:-]*$")


class Statement(NamedTuple):
    path: Path
    line: int
    about: str
    """This is the note's title, and the heading that the statement stands under."""
    text: str
    dated: float | None = None
    """This is the day with which it opens, or else its heading, as the entries of a log do."""


def _opening_day(text: str) -> float | None:
    return timestamp(match[1]) if (match := _OPENING_DAY.match(text)) else None


def _leaves(value: object, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str, str]]:
    """Yield each value with the keys that lead to it and the key on its line.

    A small record in a list stays whole.
    """
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, (*keys, key))
    elif isinstance(value, list) and any(isinstance(inner, dict | list) for inner in value):
        for number, inner in enumerate(value, 1):
            if not (inner and isinstance(inner, dict)):
                yield from _leaves(inner, (*keys, str(number)))
            elif any(isinstance(one, dict) for one in inner.values()) or len(str(inner)) > _LONGEST / 2:
                yield from _leaves(inner, (*keys, str(inner.get("name") or inner.get("id") or number)))
            else:
                fields = (f"{' › '.join(names)}: {text}" for names, _, text in _leaves(inner, ()))
                yield keys, next(iter(inner)), ", ".join(fields)
    else:
        yield keys, "".join(keys[-1:]), ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def json_fault(note: Note) -> str:
    try:
        if note.path.suffix.lower() == ".json":
            parse_json("\n".join(note.lines))
    except ValueError as error:
        return f"it is not JSON: {error}"
    return ""


def _json_statements(note: Note) -> Iterator[Statement]:
    text, at, number = "\n".join(note.lines), 0, 1
    if json_fault(note):
        return
    for keys, key, value in _leaves(parse_json(text), ()):
        # The values come in the file's order, so the search for a key goes on from the last.
        found = max(at, text.find(f'"{key}"', at, at + 20_000))
        at, number = found + 1, number + text.count("\n", max(0, at - 1), found)
        yield Statement(note.path, number, note.title, f"{' › '.join(keys)}: {value}".lstrip(": ")[:_LONGEST])


def _cells(row: str) -> list[str]:
    return [markdown.unformatted(cell.strip()) for cell in row.strip().strip("|").split("|")]


def _row_words(cells: list[str], columns: list[str]) -> str:
    """Put a table's row into words.

    Two cells are a name and its value, and more need their columns' names.
    """
    if len(cells) <= 2 or len(cells) != len(columns):
        return ": ".join(cells)
    named = (
        f"{name}: {cell}".lstrip(": ") for name, cell in zip(columns[1:], cells[1:], strict=True) if cell
    )
    return ", ".join([cells[0], *named])


def _is_wrapped(above: str, line: str) -> bool:
    """Whether `line` goes on with a sentence that the line `above` left open."""
    is_open = not above.rstrip(' *_)"”').endswith((".", "!", "?", ":", "。"))
    return is_open and not _NEW_STATEMENT.match(line) and (len(above) >= 60 or line.lstrip()[:1].islower())


def statements_of(note: Note) -> list[Statement]:
    if note.path.suffix.lower() == ".json":
        return list(_json_statements(note))
    described = note.field("description")
    # A description that only repeats the title states nothing, unless it is all that the note says.
    is_stated = described and not (described == note.title and note.body)
    found = [Statement(note.path, 1, note.title, described)] if is_stated else []
    about, headings = note.title, {heading.line: heading.title for heading in note.headings}
    columns, prose_ends, day = list[str](), -1, None
    for index in range(note.start, len(note.lines)):
        line, below = note.lines[index][:_LONGEST], "".join(note.lines[index + 1 : index + 2])[:_LONGEST]
        columns = columns if "|" in line else []
        if index in headings:
            about = f"{note.title} {markdown.unformatted(headings[index])}"
            day = _opening_day(headings[index])
        elif index in note.hidden or not re.search(r"\w", line):
            continue
        elif _TABLE_RULE.match(below):
            columns = _cells(line)
        elif columns or line.lstrip().startswith("|"):
            subject = " ".join([about, *columns[:2]])
            text = _row_words(_cells(line), columns)
            found.append(Statement(note.path, index + 1, subject, text, _opening_day(text) or day))
        else:
            text, may_go_on = (
                markdown.unformatted(line),
                prose_ends == index and len(found[-1].text) < _LONGEST,
            )
            if may_go_on and _is_wrapped(note.lines[index - 1], line):
                found[-1] = found[-1]._replace(text=f"{found[-1].text} {text}")
            else:
                found.append(Statement(note.path, index + 1, about, text, _opening_day(text) or day))
            prose_ends = index + 1
    return found
