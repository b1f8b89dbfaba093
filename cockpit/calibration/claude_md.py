"""Taking first-person preferences from a CLAUDE.md."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from cockpit.calibration import rows
from cockpit.calibration.records import SOURCES, Row
from cockpit.calibration.store import Store
from cockpit.files import markdown
from cockpit.files.paths import is_inside
from cockpit.files.text import read_document
from cockpit.workspace.root import root_around
from cockpit.workspace.workspace import Workspace

_PREFERENCE = re.compile(
    r"(?:I (?:prefer|like|want|expect|always|never)|Always|Never|Stop|Don['’]t|Do not"
    r"|(?:My|Our) (?:preference|style|convention) is|(?:The )?User (?:prefers|likes|wants|expects))(?![\w-])",
    re.IGNORECASE,
)
_NEW_BLOCK = re.compile(r"\s*(?:[-*+] |\d{1,3}[.)] |#{1,6} |\||>|@|<|$)")
_EMPHASIS = re.compile(r"\A(?:\[[ xX]\] )?[^\w`\"'“]*(?:(_{1,2}|\*)([^*_]+)\1|([^*_]+)\*(?!\w))?")
_SHORTEST = 10


@dataclass(frozen=True, slots=True)
class Imported:
    path: Path
    added: list[Row]
    known: int


def preferences(path: Path) -> list[tuple[int, str]]:
    """Each with its line number. A sentence that is wrapped over several lines is one."""
    lines = read_document(path).lines
    hidden, unclosed = markdown.scan_blocks(lines)
    blocks: list[tuple[int, str]] = []
    for index, line in enumerate(lines):
        if index in hidden:
            continue
        if any(opener != "<!--" and line.lstrip().startswith(opener) for opener in unclosed):
            break
        text = _EMPHASIS.sub(lambda lead: lead[2] or lead[3] or "", markdown.unformatted(line), count=1)
        above = lines[index - 1].strip() if index and index - 1 not in hidden else ""
        runs_on = above and not markdown.heading_at(above) and not markdown.is_rule(above)
        restarts = _PREFERENCE.match(text) and text[0].isupper() and not above.endswith(",")
        if blocks and runs_on and not (_NEW_BLOCK.match(line) or markdown.is_rule(line) or restarts):
            blocks[-1] = blocks[-1][0], f"{blocks[-1][1]} {markdown.unformatted(line)}"[: rows.LONGEST + 1]
        else:
            is_text = not (markdown.heading_at(line) or line.lstrip().startswith("|"))
            blocks.append((index + 1, text if is_text else ""))
    return [
        (n, text) for n, text in blocks if _SHORTEST <= len(text) <= rows.LONGEST and _PREFERENCE.match(text)
    ]


def usual_files(workspace: Workspace) -> list[Path]:
    own = (workspace.root / name for name in ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"))
    return [path for path in (workspace.claude_folders[0] / "CLAUDE.md", *own) if path.is_file()]


def _scope(workspace: Workspace, path: Path) -> str:
    """Only the user's own file speaks for them everywhere."""
    if any(is_inside(path, folder) for folder in workspace.claude_folders):
        return ""
    return root_around(str(path.parent.parent if path.parent.name == ".claude" else path.parent))


def import_file(store: Store, workspace: Workspace, path: Path) -> Imported:
    """A line that was imported before stays as the user left it: edited, muted or deleted."""
    path = Path(os.path.abspath(path))
    found, root, added = preferences(path), _scope(workspace, path), []
    there = store.run("SELECT content, quote FROM rows WHERE root IN ('', ?) AND thread = ''", root)
    seen = {rows.same_words(text) for texts in there for text in texts}
    for line, text in found:
        if rows.same_words(text) not in seen:
            seen.add(rows.same_words(text))
            place, confidence = f"{path}:{line}", SOURCES["explicit"].confidence
            draft = Row(
                text,
                "explicit",
                confidence,
                pinned=True,
                layer="general",
                root=root,
                quote=text,
                origin=place,
            )
            added.append(rows.add(store, draft, (), rows.IMPORT, f"from {path.name}"))
    return Imported(path, added, len(found) - len(added))
