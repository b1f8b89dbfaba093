"""This module takes first-person preferences from a CLAUDE.md."""

import itertools
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cockpit.base.files import markdown
from cockpit.base.files.paths import is_inside
from cockpit.base.files.text import read_document
from cockpit.base.workspace.workspace import Workspace
from cockpit.features.calibration import rows
from cockpit.features.calibration.records import SOURCES, Preference
from cockpit.features.calibration.store import Store

_PREFERENCE = re.compile(
    r"(?:I (?:prefer|like|want|expect|always|never|(?:do not|don['’]t) (?:want|like))"
    r"|Always|Never|Stop|Don['’]t|Do not"
    r"|(?:My|Our) (?:preference|style|convention) is|(?:The )?User (?:prefers|likes|wants|expects))(?![\w-])",
    re.IGNORECASE,
)
_NEW_BLOCK = re.compile(r"\s*(?:[-*+] |\d{1,3}[.)] |#{1,6} |\||>|@|<|$)")
_MARKERS = re.compile(r"\s*(?:>\s*)*(?:[-*+]\s+|\d{1,3}[.)]\s+)?(?:\[[ xX]\] )?")
_ITEM = re.compile(r"\s*(?:[-*+]|\d{1,3}[.)]) ")
_OPENING = re.compile(
    r"[^\w`\"'“*]*(?:(?:IMPORTANT|CRITICAL|NOTE|Important|Critical|Note|Rule)\W{1,3})?(?:(_{1,2}|\*)([^*_]+)\1)?"
)
# What stands under such a heading or lead-in describes a case; it is not a wish.
_CONDITIONAL = re.compile(
    r"\b(?:examples?|bad|wrong|anti-?patterns?|indicators?|signs|signals|triggers?)\b|^(?:if|when)\b.*:$|\b(?:if|when):$",
    re.IGNORECASE,
)
_SHORTEST = 10


@dataclass(frozen=True, slots=True)
class Imported:
    path: Path
    added: list[Preference]
    known: int
    withdrawn: list[Preference]


class _Block(NamedTuple):
    line: int
    kind: str
    """The kind is "heading", "item" or "text"."""
    indent: int
    text: str


def _reading(line: str) -> str:
    """Return a line without markers and emphasis, but with its code intact: `src/**/*.ts` holds no bold."""
    parts = re.split(r"(`[^`]*`)", _MARKERS.sub("", line, count=1))
    text = "".join(part if index % 2 else part.replace("**", "") for index, part in enumerate(parts))
    return _OPENING.sub(lambda lead: lead[2] or "", text, count=1).strip()


def _blocks(lines: list[str]) -> list[_Block]:
    """A sentence that is wrapped over several lines is one block."""
    hidden, unclosed = markdown.scan_blocks(lines)
    blocks: list[_Block] = []
    for index, line in enumerate(lines):
        if index in hidden or not line.strip() or markdown.is_rule(line) or line.lstrip().startswith("|"):
            continue
        if any(opener != "<!--" and line.lstrip().startswith(opener) for opener in unclosed):
            break
        text = _reading(line)
        above = lines[index - 1].strip() if index and index - 1 not in hidden else ""
        runs_on = blocks and above and blocks[-1].kind != "heading" and not markdown.is_rule(above)
        restarts = _PREFERENCE.match(text) and text[0].isupper() and not above.endswith(",")
        if runs_on and not (_NEW_BLOCK.match(line) or restarts):
            whole = f"{blocks[-1].text} {line.strip().replace('**', '') if '`' not in line else text}"
            blocks[-1] = blocks[-1]._replace(text=whole[: rows.LONGEST + 1])
        else:
            if markdown.heading_at(line):
                kind = "heading"
            elif _ITEM.match(line):
                kind = "item"
            else:
                kind = "text"
            blocks.append(_Block(index + 1, kind, len(line) - len(line.lstrip()), text))
    return blocks


def _listed_under(blocks: list[_Block], index: int) -> list[_Block]:
    lead = blocks[index]
    below = blocks[index + 1 : index + 41]
    return list(
        itertools.takewhile(
            lambda b: b.kind == "item" and (lead.kind == "text" or b.indent > lead.indent), below
        )
    )


def preferences(path: Path) -> list[tuple[int, str]]:
    """Find the preferences, each with its line number. "Never do these:" takes its list along."""
    blocks, found, is_case = _blocks(read_document(path).lines), [], False
    passed: set[_Block] = set()
    for index, block in enumerate(blocks):
        text = block.text[: rows.LONGEST + 1]
        is_case = bool(_CONDITIONAL.search(text)) if block.kind == "heading" else is_case
        if block.kind == "heading" or block in passed or is_case:
            continue
        if text.endswith(":"):
            items = _listed_under(blocks, index)
            is_wish = _PREFERENCE.match(text) and not (text.istitle() and " " in text)
            passed.update(items if is_wish or _CONDITIONAL.search(text) else ())
            text = (
                f"{text} {'; '.join(item.text.rstrip('.') for item in items)}." if is_wish and items else ""
            )
        if _SHORTEST <= len(text) <= rows.LONGEST and _PREFERENCE.match(text):
            found.append((block.line, text))
    return found


def usual_files(workspace: Workspace) -> list[Path]:
    own = (workspace.root / name for name in ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"))
    return [path for path in (workspace.claude_folders[0] / "CLAUDE.md", *own) if path.is_file()]


def _scope(workspace: Workspace, path: Path) -> str:
    """Only the user's own files speak for them everywhere. Any other holds where Claude Code loads it."""
    if any(path.parent == own or is_inside(path, own / "rules") for own in workspace.claude_folders):
        return ""
    inner = next((folder for folder in path.parents if folder.name == ".claude"), None)
    is_loaded = inner and (path.parent == inner or is_inside(path, inner / "rules"))
    return os.path.realpath(inner.parent if inner and is_loaded else path.parent)


def _follow_file(store: Store, path: Path, wanted: set[str]) -> list[Preference]:
    """Rows that the user has not touched go when their line goes, and come back with it."""
    withdrawn = []
    untouched = "NOT EXISTS (SELECT 1 FROM history WHERE row = rows.id AND actor != ? AND action != 'decay')"
    for row in store.all(Preference, f"quote != '' AND {untouched}", rows.IMPORT):
        if not row.place or row.place[0] != path:
            continue
        if rows.same_words(row.quote) in wanted:
            rows.change(store, row, rows.IMPORT, "restore", f"it is in {path.name} again", state="live")
        elif row.state == "live":
            withdrawn.append(
                rows.change(store, row, rows.IMPORT, "archive", f"it left {path.name}", state="archived")
            )
    return withdrawn


def import_file(store: Store, workspace: Workspace, path: Path) -> Imported:
    """A line that was imported before stays as the user left it: edited, muted or deleted."""
    path = Path(os.path.abspath(path))
    found, root, added = preferences(path), _scope(workspace, path), []
    withdrawn = _follow_file(store, path, {rows.same_words(text) for _, text in found})
    kept = "NOT (state = 'deleted' AND id IN (SELECT row FROM history WHERE action = 'add' AND undone))"
    there = store.run(
        f"SELECT content, quote FROM rows WHERE root IN ('', ?) AND thread = '' AND {kept}", root
    )
    seen = {rows.same_words(text) for texts in there for text in texts}
    for line, text in found:
        if rows.same_words(text) not in seen:
            seen.add(rows.same_words(text))
            place, confidence = f"{path}:{line}", SOURCES["explicit"].confidence
            draft = Preference(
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
    return Imported(path, added, len(found) - len(added), withdrawn)
