"""Writing to a session file what changes in what stands."""

from collections.abc import Sequence

from cockpit.base.files import markdown
from cockpit.base.files.dates import minute
from cockpit.base.files.errors import FileError
from cockpit.base.files.phrases import shorten
from cockpit.base.files.text import Document
from cockpit.core.sessions.bank_log import insert_block
from cockpit.core.sessions.entry_parts import SETTLED, items_of, parts_of
from cockpit.core.sessions.reader import BANK_LOG, Outline
from cockpit.core.sessions.standing import StandingLine, named_ids
from cockpit.core.sessions.standing_section import LABELS, LINE_BREAK, STANDING


def write_change(document: Document, kind: str, text: str, now: float) -> None:
    """Add one line to the Standing section."""
    outline = Outline(document)
    line = f"- {minute(now)} {LABELS[kind]}: {text}".replace("\n", LINE_BREAK)
    if found := outline.sections(STANDING):
        end = markdown.body_span(document.lines, found[-1].heading, found[-1].end)[1]
        if document.lines[end - 1].startswith("- "):
            document.splice(end, end, [line])
        else:
            insert_block(document, end, [line])
    else:
        place = next((log.heading for log in outline.sections(BANK_LOG)), len(document.lines))
        insert_block(document, place, ["## Standing", "", line])
    if not any(line in document.lines[start:end] for start, end in Outline(document).sections(STANDING)):
        raise FileError(document.path, "a line added here would not be read; is a code fence left open?")


def settling(key: str, text: str) -> str:
    """The words of a Settled line: an id for Cockpit, and the text for people."""
    return f"[{key}] {shorten(text, 160)}"


def spelt_out(entry: Sequence[str], standing: Sequence[StandingLine]) -> tuple[tuple[str, ...], list[str]]:
    """The entry with the words of each line that it settles by id, and the ids that name no line."""
    lines, texts, unknown = list(entry), {line.id: line.text for line in standing}, []
    for part in (part for part in parts_of(lines) if part.kind == SETTLED):
        for index, item in items_of(lines, part.start + 1, part.end, part.inline, grouped=False):
            named = named_ids(item)
            unknown += [key for key in named if key not in texts]
            unsaid = [shorten(texts[key], 160) for key in named if key in texts and texts[key] not in item]
            if unsaid:
                lines[index] += f" (was: {'; '.join(unsaid)})"
    return tuple(lines), unknown
