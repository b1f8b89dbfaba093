"""Where each kind of learning belongs, and the edits that put it there."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import quote

from cockpit.base.files import markdown, phrases
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.header import header_lines
from cockpit.base.files.text import Document
from cockpit.core.sessions.bank_log import insert_block
from cockpit.core.triage.adding import registry_to_write
from cockpit.features.memory import places
from cockpit.features.memory.files import MemoryFiles, link_key
from cockpit.features.memory.notes import FACT_TYPES, INDEX, Note, slug
from cockpit.features.memory.pitfalls import missing_parts

KINDS = (*FACT_TYPES, "pitfall", "narrative", "task", "rule")
ANY_FILE = "**/*"


@dataclass(frozen=True, slots=True)
class NewMemory:
    kind: str
    title: str
    text: str
    day: str
    paths: tuple[str, ...] = ()
    always: bool = False
    topic: str = ""
    session: str = ""

    @property
    def hook(self) -> str:
        return phrases.shorten(markdown.first_line(self.text) or self.title, 200)


@dataclass(frozen=True, slots=True)
class Edit:
    path: Path
    change: Callable[[Document], object]
    is_pointer: bool = False
    """Whether it only adds an index line."""


def edits_for(brain: MemoryFiles, learning: NewMemory) -> list[Edit]:
    """The learning's home first, then its index line if it gets one."""
    writers = {"pitfall": _pitfall, "narrative": _narrative, "task": _task, "rule": _rule}
    return writers.get(learning.kind, _fact)(brain, learning)


def fact_folder(brain: MemoryFiles) -> Path:
    """The memory folder whose index is in use; failing that, the one that Claude Code will load."""
    indexes = [entry for entry in brain.entries.values() if entry.layer == "index" and entry.folder]
    ranked = sorted(indexes, key=lambda entry: (entry.loaded is None, entry.path.parent != entry.folder))
    return ranked[0].path.parent if ranked else places.auto_memory(brain.workspace)


def _unused(folder: Path, stem: str) -> Path:
    names = (f"{stem}{f'-{number}' * (number > 1)}.md" for number in range(1, 10_000))
    return next(folder / name for name in names if not os.path.lexists(folder / name))


def _file_stem(title: str) -> str:
    stem = slug(title) or "note"
    # Windows reserves these names, whatever follows the dot.
    return f"{stem}-note" if re.fullmatch(r"con|prn|aux|nul|(?:com|lpt)\d|memory|claude", stem) else stem


def _create(lines: list[str], document: Document) -> None:
    if document.lines:
        raise CockpitError(f"{document.path} has just been made by something else. Try again.")
    document.splice(0, 0, lines)


def _index_line(folder: Path, target: Path, title: str, hook: str, section: str) -> Edit:
    label = re.sub(r"[\[\]]", "", title)
    # A link in the hook would be cut or misread here, and the note holds it anyway.
    hook = phrases.shorten(re.sub(r"\[\[|\]\]|@(?=\S)", "", hook), 100)
    address = re.sub(r"[ ()%#?]", lambda odd: quote(odd[0]), Path(os.path.relpath(target, folder)).as_posix())
    line = f"- [{label}]({address})" + (f" — {hook}" if hook != title else "")

    def change(document: Document) -> None:
        lines = document.lines
        found = markdown.sections(markdown.headings(lines), len(lines), f"{section}s?(?: facts| notes)?")
        end = markdown.body_span(lines, *(found[0] if found else (0, len(lines))))[1]
        if end and not re.match(r"\s*[-*+] |\s+\S", lines[end - 1]):
            insert_block(document, end, [line])
        else:
            document.splice(end, end, [line])

    return Edit(folder / INDEX, change, is_pointer=True)


def _fact(brain: MemoryFiles, learning: NewMemory) -> list[Edit]:
    folder = fact_folder(brain)
    path = _unused(folder, f"{learning.kind}_{slug(learning.title, '_') or 'note'}")
    fields = {"name": path.stem.replace("_", "-"), "description": learning.hook}
    lines = [*header_lines({**fields, "metadata": {"type": learning.kind}}), "", f"# {learning.title}", ""]
    return [
        Edit(path, partial(_create, [*lines, *learning.text.split("\n")])),
        _index_line(folder, path, learning.title, learning.hook, learning.kind),
    ]


def _pitfall(brain: MemoryFiles, learning: NewMemory) -> list[Edit]:
    if missing := missing_parts(learning.text):
        raise CockpitError(
            f"A pitfall needs {' and '.join(f'a line that starts **{m}:**' for m in missing)}."
        )
    topic, folder = slug(learning.topic, "_") or "general", fact_folder(brain)
    name = f"pitfalls_{topic}.md"
    existing = next((path for path in brain.entries if link_key(path.name) == link_key(name)), None)
    title = f"Pitfalls: {topic.replace('_', ' ')}"

    def change(document: Document) -> None:
        if not document.lines:
            document.splice(0, 0, [f"# {title}"])
        entry = [f"## ⚠ {learning.title.lstrip('⚠️ ')}", "", *markdown.contained(learning.text.split("\n"), 2)]
        insert_block(document, len(document.lines), entry)

    if existing:
        return [Edit(existing, change)]
    return [Edit(folder / name, change), _index_line(folder, folder / name, title, title, "pitfall")]


def _narrative(brain: MemoryFiles, learning: NewMemory) -> list[Edit]:
    """A page of that name gets a new Current View, and keeps the old one as history."""
    names = (link_key(learning.title), _file_stem(learning.title))
    pages = (path for path, entry in brain.entries.items() if entry.layer == "page")
    vault = brain.vaults[0] if brain.vaults else brain.workspace.notes / places.DEFAULT_VAULT
    path = next((page for page in pages if link_key(page.name) in names and slug(learning.title)), None)
    view = markdown.contained(learning.text.split("\n"), 2)

    def change(document: Document) -> None:
        if not document.lines:
            document.splice(0, 0, [f"# {learning.title}"])
        note, lines = Note.of(document), document.lines
        if note.current_view is None:
            first = next((heading.line for heading in note.headings if heading.level == 2), len(lines))
            insert_block(document, first, ["## Current View", "", *view])
            return
        start, end = markdown.body_span(lines, note.current_view.heading + 1, note.current_view.end)
        if start == end:
            insert_block(document, start, view)
            return
        old = [f"### Until {learning.day}", "", *lines[start:end]]
        document.splice(start, end, view)
        history = markdown.sections(Note.of(document).headings, len(lines), "history")
        place = markdown.body_span(lines, *history[0])[1] if history else len(lines)
        insert_block(document, place, old if history else ["## History", "", *old])

    return [Edit(path or _unused(vault, _file_stem(learning.title)), change)]


def _task(brain: MemoryFiles, learning: NewMemory) -> list[Edit]:
    path = registry_to_write(brain.workspace)
    fields = ["**Status:** NOT STARTED", f"**Added:** {learning.day}"]
    fields += [f"**Session:** {learning.session}"] if learning.session else []
    text = ["", *markdown.contained(learning.text.split("\n"), 3)] if learning.text else []

    def change(document: Document) -> None:
        lines = document.lines
        if not lines:
            document.splice(0, 0, ["# Pending tasks"])
        # A section of its own: the last one of a registry is often the archive.
        inbox = markdown.sections(markdown.headings(lines), len(lines), "inbox")
        block = [f"### {learning.title}", *fields, *text]
        place = markdown.body_span(lines, *inbox[0])[1] if inbox else len(lines)
        insert_block(document, place, block if inbox else ["## Inbox", "", *block])

    return [Edit(path, change)]


def rule_scope(root: Path, learning: NewMemory) -> tuple[str, ...]:
    """The given patterns; else the project's files and folders that the rule names; else any file."""
    if learning.always or learning.paths:
        return tuple(ANY_FILE if glob.strip("/*") == "" else glob for glob in learning.paths)
    found = []
    for name in re.findall(r"`([\w.*/-]+)`", f"{learning.title} {learning.text}"):
        name = name.removeprefix("./").rstrip("/")
        if re.fullmatch(r"\*\.\w+", name):
            found.append(f"**/{name}")
        elif (
            name.strip("./*")
            and name[0] != "/"
            and ".." not in name
            and os.path.exists(root / name.split("*")[0])
        ):
            found.append(f"{name}/**" if os.path.isdir(root / name) else name)
    return tuple(dict.fromkeys(found)) or (ANY_FILE,)


def _rule(brain: MemoryFiles, learning: NewMemory) -> list[Edit]:
    root = brain.workspace.root
    globs = list(rule_scope(root, learning))
    header = [*header_lines({"paths": globs}), ""] if globs else []
    lines = [*header, f"# {learning.title}", "", *learning.text.split("\n")]
    return [Edit(_unused(root / ".claude/rules", _file_stem(learning.title)), partial(_create, lines))]
