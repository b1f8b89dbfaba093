"""This module reads an instruction file as Claude Code does: its `@` imports, its `paths`, and the text it
sends.
"""

import itertools
import os
import re
from pathlib import Path

from msgspec import Struct

from cockpit.base.files.limits import MAX_CONFIG_BYTES, MAX_LINE, MAX_NESTING, TOO_DEEP, too_large
from cockpit.base.files.phrases import utf16_length
from cockpit.features.memory.notes import Note

INDEX_LINES = 200
INDEX_CHARACTERS = 25_000

_IMPORT = re.compile(r"(?:^|\s)@([^\s\\]+)")
_ESCAPED_SPACE = "\ue000"
_TEXT_SUFFIXES = """
md mdx markdown txt text rst adoc org tex json jsonc yaml yml toml xml csv ini cfg conf config properties env
html htm css scss sass less js jsx mjs cjs ts tsx mts cts vue svelte astro py pyi rb erb rake go rs java kt
kts scala c cc cpp cxx h hpp cs swift m php pl pm lua r dart ex exs erl hrl clj hs elm ml sh bash zsh fish
ps1 bat cmd sql graphql gql proto cmake make gradle lock log diff patch
"""
TEXT_SUFFIXES = frozenset(f".{suffix}" for suffix in _TEXT_SUFFIXES.split())
_NEAR_MISSES = ("applyTo", "globs", "glob", "path", "files", "include", "scope", "fileMatchPattern")


class Import(Struct, frozen=True):
    line: int
    written: str
    target: Path

    @property
    def is_meant(self) -> bool:
        """Whether it can only mean a file, which `@alice`, `@types/node` and `@example.com` need not."""
        name = self.written
        return (
            name.startswith(("./", "../", "~/"))
            or (self.target.suffix.lower() in TEXT_SUFFIXES and "/" in name)
            or self.target.suffix.lower() in (".md", ".mdx", ".txt", ".json", ".toml", ".yaml", ".yml")
            or name in ("README", "CONTRIBUTING", "CHANGELOG", "LICENSE", "Makefile", "Dockerfile")
        )


def imports_of(note: Note) -> list[Import]:
    """Return every `@path` that starts a run of text or follows a space, outside code and HTML."""
    if not any("@" in line for line in note.lines):
        return []
    from markdown_it import MarkdownIt

    found = []
    parser = MarkdownIt("commonmark").enable("table").disable("text_join")
    text = "\n".join(line[:MAX_LINE] for line in note.lines[note.start :])
    for block in parser.parse(text.replace("\\ ", _ESCAPED_SPACE)):
        row, end = (note.start + row for row in block.map or (0, 0))
        for token in block.children or ():
            if token.type != "text":
                continue
            for match in _IMPORT.finditer(token.content):
                opening = match[1].partition(_ESCAPED_SPACE)[0]
                row = next((i for i in range(row, end) if f"@{opening}" in note.lines[i]), row)
                name = match[1].partition("#")[0].replace(_ESCAPED_SPACE, " ").rstrip(".,;:!?)")
                if re.match(r"[\w.]|~/|/.", name):
                    target = note.path.parent / (os.path.expanduser(name) if name[0] == "~" else name)
                    found.append(Import(row + 1, name, Path(os.path.normpath(target))))
    return found


def sent_lines(note: Note) -> list[tuple[int, str]]:
    """Return the numbered lines that reach the model: no header, and no comment that stands as a block."""
    kept, commented, eaten = [], False, False
    for index in range(note.start if note.opens_with_header else 0, len(note.lines)):
        line = note.lines[index]
        opens = index in note.hidden and line.startswith("<!--")
        if commented or (opens and (eaten or index - 1 not in note.hidden)):
            commented, eaten = "-->" not in line, True
            if rest := line.partition("-->")[2].strip():
                kept.append((index + 1, rest))
        elif line.strip() or (kept and not eaten):
            kept.append((index + 1, line))
            eaten = False
    while kept and not kept[-1][1].strip():
        kept.pop()
    return kept


def index_cut(lines: list[tuple[int, str]]) -> int:
    """Return how many of MEMORY.md's sent lines are loaded."""
    size = -1
    for count, (_, line) in enumerate(lines):
        size += utf16_length(line) + 1
        if count == INDEX_LINES or size > INDEX_CHARACTERS:
            return count
    return len(lines)


class Scope(Struct, frozen=True):
    globs: tuple[str, ...] = ()
    """The patterns are empty for a rule that is always on."""
    fault: str = ""
    """The fault says why a rule that looks scoped is not."""
    line: int = 1


def scope_of(note: Note) -> Scope:
    header = note.header
    if header is None:
        keys = (
            i for i, line in enumerate(note.lines[:12]) if line.startswith("paths:") and i not in note.hidden
        )
        row = next(keys, None)
        return Scope() if row is None else Scope((), "`paths` is not inside a --- header on line 1", row + 1)
    field = header.field("paths")
    if field is None:
        near = next(filter(None, map(header.field, _NEAR_MISSES)), None)
        if near is None or header.text("alwaysApply") == "true":
            return Scope()
        return Scope((), f"Claude Code ignores `{near.prefix.strip(': ')}`; rename it `paths`", near.line + 1)
    excess = _excess("\n".join(note.lines[1 : note.start - 1]))
    globs = None if excess else _globs(note)
    if not note.opens_with_header:
        fault = "its header does not start on line 1"
    elif field.prefix.strip(": \t\"'") != "paths":
        fault = "`paths` must be in lower case"
    elif excess:
        fault = f"its header was not read, as {excess}"
    elif globs is None:
        fault = "its header is not valid YAML; put each pattern in quotes"
    elif not globs:
        fault = "`paths` is empty"
    elif all(glob.removesuffix("/**") == "**" for glob in globs):
        fault = "`**` counts as no scope"
    else:
        return Scope(globs)
    return Scope((), fault, field.line + 1)


def _excess(header: str) -> str:
    """Return the limit that the header is past, if any. PyYAML slows down with the square of the depth."""
    if len(header) > MAX_CONFIG_BYTES:
        return too_large(MAX_CONFIG_BYTES)
    depths = itertools.accumulate(1 if sign in "[{" else -1 for sign in re.findall(r"[][{}]", header))
    return TOO_DEEP if max(depths, default=0) > MAX_NESTING else ""


def _globs(note: Note) -> tuple[str, ...] | None:
    """Read the header as YAML, and if that fails, once more with bare values quoted, as Claude Code does."""
    import json

    import yaml
    from frontmatter.default_handlers import YAMLHandler

    text = "\n".join(note.lines[1 : note.start - 1])
    bare = re.compile(r"""^([\w-]+:[ \t]++)(?!["'])(.*(?:[{}\[\]*&#!|>%@`]|: ).*)$""", re.MULTILINE)
    for attempt in (text, bare.sub(lambda match: match[1] + json.dumps(match[2]), text).expandtabs(2)):
        try:
            value = YAMLHandler().load(attempt, Loader=yaml.BaseLoader)["paths"]
        except (yaml.YAMLError, LookupError, TypeError, ValueError, RecursionError):
            continue
        values = value if isinstance(value, list) else [value]
        items = [item for item in values if isinstance(item, str)]
        parts = (part.strip() for item in items for part in re.split(r",(?![^{]{0,1000}})", item))
        return tuple(part for part in parts if part not in ("", "null", "~"))
    return None
