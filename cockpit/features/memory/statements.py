"""A note or a canonical file as separate statements: its lines, or the values in its JSON."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cockpit.base.files import markdown
from cockpit.base.files.json_text import parse_json
from cockpit.features.memory.notes import Note

_LONGEST = 1000


class Statement(NamedTuple):
    path: Path
    line: int
    about: str
    """The title and the heading that it stands under."""
    text: str


def _leaves(value: object, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, (*keys, key))
    elif isinstance(value, list) and any(isinstance(inner, dict | list) for inner in value):
        for number, inner in enumerate(value, 1):
            name = (inner.get("name") or inner.get("id")) if isinstance(inner, dict) else None
            yield from _leaves(inner, (*keys, str(name or number)))
    else:
        yield keys, ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def json_fault(note: Note) -> str:
    try:
        parse_json("\n".join(note.lines)) if note.path.suffix.lower() == ".json" else None
    except ValueError as error:
        return f"it is not JSON: {error}"
    return ""


def statements_of(note: Note) -> Iterator[Statement]:
    if note.path.suffix.lower() == ".json":
        text, at, number = "\n".join(note.lines), 0, 1
        for keys, value in () if json_fault(note) else _leaves(parse_json(text), ()):
            # The values come in the file's order, so the search for a key goes on from the last.
            found = max(at, text.find(f'"{keys[-1]}"', at, at + 20_000) if keys else 0)
            at, number = found + 1, number + text.count("\n", max(0, at - 1), found)
            yield Statement(note.path, number, note.title, f"{' › '.join(keys)}: {value}"[:_LONGEST])
        return
    if described := note.field("description"):
        yield Statement(note.path, 1, note.title, described)
    about, headings = note.title, {heading.line: heading.title for heading in note.headings}
    for index in range(note.start, len(note.lines)):
        line, below = note.lines[index][:_LONGEST], "".join(note.lines[index + 1 : index + 2])
        if index in headings:
            about = f"{note.title} {markdown.unformatted(headings[index])}"
        elif index not in note.hidden and re.search(r"\w", line) and not re.match(r"\s*\|[ :]*--", below):
            cells = line.strip().strip("|").split("|") if line.lstrip().startswith("|") else [line]
            yield Statement(
                note.path, index + 1, about, ": ".join(markdown.unformatted(c.strip()) for c in cells)
            )
