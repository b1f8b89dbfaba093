"""This module reads the tools that a file of the user's says are set up."""

import re
from collections.abc import Iterable, Iterator

from cockpit.base.files import markdown
from cockpit.features.memory.notes import Note

_SECTIONS = {"server": r"mcps?|servers?", "hook": r"hooks?", "command": r"commands?", "skill": r"skills?"}
_NOT_SET_UP = re.compile(r"\b(?:removed|retired|deprecated|planned|disabled|built[- ]in)\b|~~", re.IGNORECASE)
_NAME = re.compile(r"/?([\w.:/-]*\w)(?: [\[<A-Z-].*)?")


def mentions(note: Note, spellings: Iterable[str]) -> bool:
    text = "\n".join(note.lines).replace("mcp__", " ").replace("__", " ")
    pattern = "|".join(map(re.escape, filter(None, spellings)))
    return bool(re.search(rf"(?<![\w-])(?:{pattern})(?![\w-])", text, re.IGNORECASE))


def listed_tools(note: Note) -> Iterator[tuple[str, int, str]]:
    """Yield the names that open a table row or a list item, where a heading or the row says what kind they
    are.
    """
    above: dict[int, str] = {}
    headings = {heading.line: heading for heading in note.headings}
    for index in range(note.start, len(note.lines)):
        line = note.lines[index].strip()
        if heading := headings.get(index):
            above = {level: kind for level, kind in above.items() if level < heading.level}
            title = markdown.words(heading.title)
            kinds = [kind for kind, words in _SECTIONS.items() if re.search(rf"\b(?:{words})\b", title)]
            if _NOT_SET_UP.search(heading.title) or (kinds and heading.level > 1):
                above[heading.level] = "" if _NOT_SET_UP.search(heading.title) else kinds[0]
            continue
        kind = "server" if re.search(r"\| *MCP\b", line) else ""
        if above:
            kind = above[max(above)]
        is_header = re.match(r"\s*+\|?\s*+:?-{2,}", "".join(note.lines[index + 1 : index + 2]))
        if not kind or index in note.hidden or is_header or _NOT_SET_UP.search(line):
            continue
        item = re.match(r"\|([^|]+)\||[-*+] +(`[^`]+`|\*\*[^*]+\*\*|\S+(?=$| [—–-] |: ))", note.lines[index])
        first = markdown.unformatted((item[1] or item[2]).strip()) if item else ""
        name = _NAME.fullmatch(first) if first.startswith("/") or " " not in first else None
        if name and not name[1].isdigit():
            yield kind, index + 1, name[1].removeprefix("mcp__")
