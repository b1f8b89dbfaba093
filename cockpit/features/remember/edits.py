"""Each function here works out the edits that put one kind of note in its markdown file."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from cockpit.base.files import markdown, phrases
from cockpit.base.files.dates import local_day
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.header import header_lines
from cockpit.base.files.text import Document
from cockpit.core.sessions.bank_log import insert_block
from cockpit.core.triage.adding import add_to_inbox, registry_to_write
from cockpit.features.memory import places
from cockpit.features.memory.files import MemoryFiles, link_key
from cockpit.features.memory.lineage import find_note
from cockpit.features.memory.notes import INDEX, Note, slug
from cockpit.features.memory.pitfalls import missing_parts, split_story

ANY_FILE = "**/*"


@dataclass(frozen=True, slots=True)
class NewNote:
    kind: str
    title: str
    text: str
    ts: float
    paths: tuple[str, ...] = ()
    """These are the patterns that scope a rule, or the files that a learning is about."""
    always: bool = False
    """Whether a rule loads in every thread."""
    topic: str = ""
    """The topic names a pitfall's file, and is a learning's type."""
    session: str = ""
    into: str = ""
    """The name of an existing note to which this one is added."""
    supersedes: tuple[str, ...] = ()
    may_repeat: bool = False
    is_listed: bool = True
    """Whether a new file gets a line in the index."""
    is_jotted: bool = False
    """Whether the user typed it in passing, so that a pitfall may lack its Why and its How to apply."""
    confidence: int = 8
    source: str = ""
    """The source and the confidence are those of a learning."""

    @property
    def day(self) -> str:
        return str(local_day(self.ts))

    @property
    def headline(self) -> str:
        return phrases.shorten(markdown.first_line(self.text) or self.title, 200)


@dataclass(frozen=True, slots=True)
class Edit:
    """Of a note's edits, the first is to its own file."""

    path: Path
    change: Callable[[Document], object]
    is_pointer: bool = False
    """Whether the edit only adds a line to the index."""


def fact_folder(memory: MemoryFiles) -> Path:
    """Return the memory folder whose index is in use, or else the one that Claude Code will load."""
    indexes = [entry for entry in memory.entries.values() if entry.layer == "index" and entry.folder]
    ranked = sorted(indexes, key=lambda entry: (entry.loaded is None, entry.path.parent != entry.folder))
    return ranked[0].path.parent if ranked else places.auto_memory(memory.workspace)


def vault_folder(memory: MemoryFiles) -> Path:
    return memory.vaults[0] if memory.vaults else memory.workspace.notes / places.DEFAULT_VAULT


def rule_folder(memory: MemoryFiles) -> Path:
    return memory.workspace.root / ".claude/rules"


def _unused(folder: Path, stem: str) -> Path:
    path, number = folder / f"{stem}.md", 1
    while os.path.lexists(path):
        number += 1
        path = folder / f"{stem}-{number}.md"
    return path


def _file_stem(title: str) -> str:
    stem = slug(title) or "note"
    # Windows reserves these names, whatever follows the dot.
    return f"{stem}-note" if re.fullmatch(r"con|prn|aux|nul|(?:com|lpt)\d|memory|claude", stem) else stem


def _create(lines: list[str], document: Document) -> None:
    if document.lines:
        raise CockpitError(f"{document.path} has just been made by something else. Try again.")
    document.splice(0, 0, lines)


def _address(folder: Path, target: Path) -> str:
    """Return the address by which a markdown file in `folder` links to `target`."""
    return re.sub(r"[ ()%#?]", lambda odd: quote(odd[0]), Path(os.path.relpath(target, folder)).as_posix())


def _index_line(folder: Path, target: Path, title: str, headline: str, section: str) -> Edit:
    label = re.sub(r"[\[\]]", "", title)
    # A link in the headline would be cut or misread here, and the note holds it anyway.
    headline = phrases.shorten(re.sub(r"\[\[|\]\]|@(?=\S)", "", headline), 100)
    line = f"- [{label}]({_address(folder, target)})"
    if headline != title:
        line += f" — {headline}"

    def change(document: Document) -> None:
        lines = document.lines
        found = markdown.sections(markdown.headings(lines), len(lines), f"{section}s?(?: facts| notes)?")
        start, end = found[0] if found else (0, len(lines))
        end = markdown.body_span(lines, start, end)[1]
        if end and not re.match(r"\s*[-*+] |\s+\S", lines[end - 1]):
            insert_block(document, end, [line])
        else:
            document.splice(end, end, [line])

    return Edit(folder / INDEX, change, is_pointer=True)


def fact_edits(memory: MemoryFiles, note: NewNote) -> list[Edit]:
    folder = fact_folder(memory)
    path = _unused(folder, f"{note.kind}_{slug(note.title, '_') or 'note'}")
    fields: dict[str, Any] = {"name": path.stem.replace("_", "-"), "description": note.headline}
    if note.kind == "decision":
        # Claude Code knows only four types of fact.
        fields |= {"date": note.day, "metadata": {"type": "project"}}
    else:
        fields["metadata"] = {"type": note.kind}
    lines = [*header_lines(fields), "", f"# {note.title}", ""]
    return [
        Edit(path, partial(_create, [*lines, *note.text.split("\n")])),
        _index_line(folder, path, note.title, note.headline, note.kind),
    ]


def _append(title: str, heading: str, text: str, document: Document) -> None:
    """Add a section at the end of a file. An empty file gets the title first."""
    if not document.lines:
        document.splice(0, 0, [f"# {title}"])
    block = [f"## {heading}"]
    if text:
        block += ["", *markdown.contained(text.split("\n"), 2)]
    insert_block(document, len(document.lines), block)


def _existing(memory: MemoryFiles, *stems: str) -> Path | None:
    keys = set(map(link_key, stems))
    return next((path for path in memory.entries if link_key(path.name) in keys), None)


def pitfall_edits(memory: MemoryFiles, note: NewNote) -> list[Edit]:
    """A pitfall's story goes to the topic's detail file, so that the tripwire itself stays short."""
    text, story = split_story(note.text)
    if not note.is_jotted and (missing := missing_parts(text)):
        needs = " and ".join(f"a line that starts **{part}:**" for part in missing)
        raise CockpitError(f"A pitfall needs {needs}.")
    topic, folder = slug(note.topic, "_") or "general", fact_folder(memory)
    title, warning = f"Pitfalls: {topic.replace('_', ' ')}", note.title.lstrip("⚠️ ")
    if text.partition("\n")[0].strip() == note.title:
        text = text.partition("\n")[2].strip()
    existing = _existing(memory, f"pitfalls_{topic}")
    path = existing or folder / f"pitfalls_{topic}.md"
    others = []
    if story:
        detail = _existing(memory, f"{path.stem}_detail", f"{path.stem}_details")
        detail = detail or path.with_name(f"{path.stem}_detail.md")
        text += f"\n\n→ What happened on {note.day}: [{detail.name}]({_address(path.parent, detail)})"
        others.append(Edit(detail, partial(_append, f"{title}, in detail", f"{note.day} {warning}", story)))
    if not existing:
        others.append(_index_line(folder, path, title, title, "pitfall"))
    return [Edit(path, partial(_append, title, f"⚠ {warning}", text.strip())), *others]


def addition_edits(memory: MemoryFiles, note: NewNote) -> list[Edit]:
    """An addition to an existing note is a dated section at its end."""
    path = find_note(memory, note.into)
    if path not in memory.entries or memory.entries[path].layer != "fact":
        # Among the other files are the user's own instructions, which every project loads.
        raise CockpitError(f"{path.name} is not one of this project's facts, so nothing is added to it.")
    text = "" if note.text == note.title else note.text
    return [Edit(path, partial(_append, note.title, f"{note.day} {note.title}", text))]


def narrative_edits(memory: MemoryFiles, note: NewNote) -> list[Edit]:
    """A page of that name gets a new Current View, and keeps the old one as history."""
    names = (link_key(note.title), _file_stem(note.title))
    pages = (path for path, entry in memory.entries.items() if entry.layer == "page")
    path = next((page for page in pages if link_key(page.name) in names and slug(note.title)), None)
    view = markdown.contained(note.text.split("\n"), 2)

    def change(document: Document) -> None:
        if not document.lines:
            document.splice(0, 0, [f"# {note.title}"])
        page, lines = Note.of(document), document.lines
        if page.current_view is None:
            first = next((heading.line for heading in page.headings if heading.level == 2), len(lines))
            insert_block(document, first, ["## Current View", "", *view])
            return
        start, end = markdown.body_span(lines, page.current_view.heading + 1, page.current_view.end)
        if start == end:
            insert_block(document, start, view)
            return
        old = [f"### Until {note.day}", "", *lines[start:end]]
        document.splice(start, end, view)
        history = markdown.sections(Note.of(document).headings, len(lines), "history")
        place = markdown.body_span(lines, *history[0])[1] if history else len(lines)
        insert_block(document, place, old if history else ["## History", "", *old])

    return [Edit(path or _unused(vault_folder(memory), _file_stem(note.title)), change)]


def task_edits(memory: MemoryFiles, note: NewNote) -> list[Edit]:
    details = [f"**Session:** {note.session}"] if note.session else []
    if note.text not in ("", note.title):
        # Quoted, a heading or a list in the text cannot be read as another task.
        details += [f"> {line}".rstrip() for line in note.text.split("\n")]

    def change(document: Document) -> None:
        add_to_inbox(memory.workspace, document, note.title, note.ts, details)

    return [Edit(registry_to_write(memory.workspace), change)]


def rule_scope(root: Path, note: NewNote) -> tuple[str, ...]:
    """A rule applies to the given patterns, else to the files and folders that it names, else to any file."""
    if note.always or note.paths:
        return tuple(ANY_FILE if glob.strip("/*") == "" else glob for glob in note.paths)
    found = []
    for name in re.findall(r"`([\w.*/-]+)`", f"{note.title} {note.text}"):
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


def rule_edits(memory: MemoryFiles, note: NewNote) -> list[Edit]:
    root = memory.workspace.root
    globs = list(rule_scope(root, note))
    header = [*header_lines({"paths": globs}), ""] if globs else []
    lines = [*header, f"# {note.title}", "", *note.text.split("\n")]
    return [Edit(_unused(rule_folder(memory), _file_stem(note.title)), partial(_create, lines))]
