"""The lint finds what is broken in the memory. Every check is a plain reading of the files."""

import os
from collections.abc import Iterator

from cockpit.base.files import phrases
from cockpit.core.actions.findings import Finding
from cockpit.features.memory.discipline import check_discipline
from cockpit.features.memory.faults import fault_at
from cockpit.features.memory.files import MemoryFile, MemoryFiles
from cockpit.features.memory.imports import INDEX_CHARACTERS, INDEX_LINES, index_cut, sent_lines
from cockpit.features.memory.notes import FACT_TYPES, Note
from cockpit.features.memory.pitfalls import is_detail, missing_parts, pitfalls_of


def lint(memory: MemoryFiles) -> list[Finding]:
    """Return the memory's faults, with the errors first and then by file and line."""
    found = [*memory.loading.findings, *check_discipline(memory)]
    for entry in memory.entries.values():
        note = memory.note(entry.path)
        if note.unreadable:
            found.append(fault_at("unreadable", entry.path, 1, note.unreadable))
        elif entry.path in memory.graph:
            found += [*_links(memory, entry), *_header(entry, note)]
            if entry.layer == "index":
                found += [*_unindexed(memory, entry), *_overflow(entry, note)]
            elif entry.layer == "pitfall" and not is_detail(note):
                found += _pitfalls(note)
    return sorted(
        dict.fromkeys(found), key=lambda f: (f.level != "fail", f.path.as_posix() if f.path else "", f.line)
    )


def _links(memory: MemoryFiles, entry: MemoryFile) -> Iterator[Finding]:
    for link, target in memory.graph[entry.path]:
        if target:
            continue
        similar = memory.similar(link.target)
        if link.style == "wiki":
            # In a vault, linking to a page that is still to be written is everyday use.
            kind = "unwritten-page" if entry.layer == "page" else "dead-wikilink"
            message = f"[[{link.target}]] names no note"
            hint = f"; did you mean [[{similar.stem}]]?" if similar else ""
        else:
            kind, message = "dead-pointer", f"{link.target} does not exist"
            near = (
                similar and similar.drive == entry.path.drive and os.path.relpath(similar, entry.path.parent)
            )
            hint = f"; did you mean {near.replace(os.sep, '/')}?" if near else ""
        yield fault_at(kind, entry.path, link.line, message + hint)


def _header(entry: MemoryFile, note: Note) -> Iterator[Finding]:
    if note.header_fault:
        yield fault_at("bad-header", note.path, 1, note.header_fault)
    if entry.layer != "fact" or entry.loaded or note.header_fault:
        return
    if note.header is None:
        if note.type and "_" in note.path.stem:
            yield fault_at(
                "thin-header", note.path, 1, "this fact has no header with a description and a type"
            )
        return
    if not note.opens_with_header:
        yield fault_at("bad-header", note.path, 1, "the header must start on line 1")
    if note.declared_type and note.declared_type not in FACT_TYPES:
        field = note.header.field("type") or note.header.field("metadata")
        message = f"the type `{note.declared_type}` is none of: {', '.join(FACT_TYPES)}"
        yield fault_at("thin-header", note.path, field.line + 1 if field else 1, message)
    lacks = {"description": note.field("description") or note.field("title"), "type": note.type}
    if (note.field("name") or note.type) and (names := [name for name, value in lacks.items() if not value]):
        yield fault_at("thin-header", note.path, 1, f"the header has no {' or '.join(names)}")


def _unindexed(memory: MemoryFiles, index: MemoryFile) -> Iterator[Finding]:
    folder = index.path.parent
    listed = {target for _, target in memory.graph[index.path] if target}
    # A topic file that the index lists may list the facts of its topic; a fact's own links do not count.
    hubs = [path for path in listed if path in memory.graph and not memory.note(path).type]
    listed |= {target for hub in hubs for _, target in memory.graph[hub] if target}
    is_index = any(path.parent == folder for path in listed)
    text = "\n".join(memory.note(index.path).lines).replace("`", " ")
    for entry in memory.entries.values():
        if entry.layer not in ("fact", "pitfall") or entry.loaded or entry.path in listed:
            continue
        note = memory.note(entry.path)
        beside = entry.path.parent == folder
        if not (beside or (entry.folder == folder and note.declared_type)) or is_detail(note):
            continue
        named = entry.path.name == "README.md" or f" {entry.path.name}" in text
        if (note.type or is_index) and not named:
            message = f"{index.path.name} does not list it, so a thread will not know that it exists"
            yield fault_at("unindexed", entry.path, 1, message)


def _overflow(entry: MemoryFile, note: Note) -> Iterator[Finding]:
    # An index that CLAUDE.md imports is loaded whole.
    if entry.loaded and entry.loaded.kind != "index":
        return
    lines = sent_lines(note)
    cut = index_cut(lines)
    if cut < len(lines):
        limit = f"{INDEX_LINES} lines" if cut == INDEX_LINES else f"{INDEX_CHARACTERS:,} characters"
        verb = "never loads" if entry.loaded else "would not load, as its own memory,"
        lost = phrases.count(len(lines) - cut, "line")
        message = f"Claude Code {verb} the {lost} from here on: it stops at {limit}"
        yield fault_at("index-overflow" if entry.loaded else "long-index", note.path, lines[cut][0], message)


def _pitfalls(note: Note) -> Iterator[Finding]:
    for pitfall in pitfalls_of(note):
        if missing := missing_parts(pitfall.text):
            message = f"“{phrases.shorten(pitfall.title, 60)}” has no {' and no '.join(missing)}"
            yield fault_at("incomplete-pitfall", note.path, pitfall.line, message)
