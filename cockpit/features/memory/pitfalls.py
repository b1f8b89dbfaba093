"""Each entry of a pitfalls file has a tripwire, its Why, and its How to apply."""

import re
from bisect import bisect_right
from dataclasses import dataclass

from cockpit.base.files import markdown
from cockpit.features.memory.notes import Note

_LABEL = (
    r"(?:^|[.!?—–;|]\s)[ \t\xa0>#*_+-]*+(?:{0})[*_]*\s*(?:[:?—–]|\.[*_]|$)|\*\*(?:{0})\b[^*\n]{{0,30}}\*\*"
)
_WHY = re.compile(_LABEL.format("why|cause|root cause|reason"), re.IGNORECASE | re.MULTILINE)
_HOW = re.compile(_LABEL.format("how to apply|how to avoid|how|fix|apply"), re.IGNORECASE | re.MULTILINE)
_STORY = re.compile(
    r"^\*\*(?:story|what happened)(?::\*\*|\*\*:)(.*?)(?=^\*\*(?:why|how to apply)\b|\Z)",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)


@dataclass(frozen=True, slots=True)
class Pitfall:
    line: int
    title: str
    text: str


def missing_parts(text: str) -> list[str]:
    return [name for name, label in (("Why", _WHY), ("How to apply", _HOW)) if not label.search(text)]


def split_story(text: str) -> tuple[str, str]:
    """Return a pitfall's text without the part that is labelled **Story:**, and that part."""
    return _STORY.sub("", text).strip(), "\n\n".join(part.strip() for part in _STORY.findall(text))


def is_detail(note: Note) -> bool:
    """A detail file holds the stories of incidents, which follow no form."""
    return bool(re.search(r"[-_]details?$", note.path.stem, re.IGNORECASE))


def pitfalls_of(note: Note) -> list[Pitfall]:
    """The entries are the ⚠ lines. Failing those they are the innermost headings, or the whole note."""
    lines = note.lines
    headings = [h for h in note.headings if not (_WHY.match(h.title) or _HOW.match(h.title))]
    marked = [number - 1 for number, _ in note.marked("⚠")]
    starts = [i for i in marked if not re.search(r"\w", _unnumbered(lines[i]).rpartition("⚠")[0])]
    warnings = set(starts)
    for heading, after in zip(headings, [*headings[1:], None], strict=False):
        end = after.line if after else len(lines)
        innermost = heading.level > 1 and not (after and after.level > heading.level)
        text = "\n".join(lines[heading.line + 1 : end])
        # Among ⚠ entries, a plain heading is an entry only if it has begun to take the form of one.
        formed = len(missing_parts(text)) < 2 if marked else bool(text.strip())
        if innermost and formed and warnings.isdisjoint(range(heading.line, end)):
            starts.append(heading.line)
    if not starts and note.path.stem.lower().startswith(("pitfall_", "pitfall-")):
        return [Pitfall(note.start + 1, note.title, note.body)]
    stops = sorted({*starts, *(heading.line for heading in headings), len(lines)})
    return [
        Pitfall(
            start + 1,
            markdown.unformatted(lines[start]).lstrip("⚠\ufe0f \xa0"),
            "\n".join(lines[start : stops[bisect_right(stops, start)]]),
        )
        for start in sorted(starts)
    ]


def _unnumbered(line: str) -> str:
    return line.lstrip("0123456789. )")
