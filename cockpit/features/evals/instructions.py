"""The instructions that a suite measures, as they stand or as they stood at a git revision."""

import os
import re
from pathlib import Path

from cockpit.agents.claude.eval_cases import PROJECT
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.paths import is_inside
from cockpit.base.files.text import Document, read_document
from cockpit.base.workspace import git
from cockpit.base.workspace.root import is_session_file
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.folder import pick, read_sessions
from cockpit.core.sessions.reader import parse_session
from cockpit.features.memory.files import MemoryFiles
from cockpit.features.memory.imports import TEXT_SUFFIXES, imports_of
from cockpit.features.memory.notes import Note

Instructions = dict[str, str]
"""The text of each file, by its path from the root."""
_SKILL = re.compile(r"\.claude/skills/([^/]+)/SKILL\.md")


def suite_named(workspace: Workspace, number: str | None, skill: str | None) -> str:
    if skill and (number or not re.fullmatch(r"\w[\w.-]*", skill)):
        raise CockpitError("Name either a session, or a skill in .claude/skills.")
    if number:
        return f"sessions/{pick(read_sessions(workspace), number).id}"
    return f"skills/{skill}" if skill else PROJECT


def suite_of(file: str) -> str:
    return f"skills/{skill[1]}" if (skill := _SKILL.fullmatch(file)) else PROJECT


def main_file(suite: str) -> str:
    if suite.startswith("sessions/"):
        raise CockpitError("Only the project's instructions and skills can be improved.")
    return "CLAUDE.md" if suite == PROJECT else f".claude/{suite}/SKILL.md"


def _stored(workspace: Workspace, commit: str, path: Path, links: int = 8) -> bytes | None:
    """The file as it was in that commit, through any symbolic link."""
    root = workspace.root
    # A file that git never knew, such as CLAUDE.local.md, is the same on both sides.
    if not is_inside(path, root) or git.is_ignored(root, path):
        return read_document(path).to_bytes() if path.is_file() else None
    name = workspace.relative(path)
    mode = git.ask(root, "ls-tree", commit, "--", name)[:3]
    if mode not in ("100", "120") or not links:
        real = Path(os.path.realpath(path.parent), path.name)
        return _stored(workspace, commit, real, links - 1) if links and real != path else None
    text = git.ask(root, "cat-file", "blob", f"{commit}:./{name}")
    if mode == "120":
        return _stored(workspace, commit, Path(os.path.normpath(path.parent / text)), links - 1)
    return text.encode("utf-8", "surrogateescape")


def _at(workspace: Workspace, paths: list[Path], revision: str) -> dict[Path, Document]:
    """`paths` are the files that load today in their own right. Imports are those of the revision."""
    root = workspace.root
    commit = git.ask(root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").strip()
    if not commit:
        raise CockpitError(f"git knows no revision {revision} here.")
    listed = git.ask(root, "ls-tree", "-rz", "--name-only", commit, "--", "CLAUDE.md", ".claude/rules")
    wanted = [*paths, *(root / name for name in listed.split("\0") if name.endswith(".md"))]
    found: dict[Path, Document] = {}
    for path in wanted:
        if path not in found and (data := _stored(workspace, commit, path)) is not None:
            found[path] = Document.from_bytes(path, data)
            if not is_session_file(path.name) and path.name != "SKILL.md":
                imported = (one.target for one in imports_of(Note.of(found[path])))
                wanted += [
                    p for p in imported if is_inside(p, root) and p.suffix.lower() in {"", *TEXT_SUFFIXES}
                ]
    return found


def instructions_of(workspace: Workspace, suite: str, revision: str = "") -> Instructions:
    """The project's, with its scoped rules, and a skill or a session's objective and domain on top."""
    loading, (group, _, name) = MemoryFiles(workspace).loading, suite.partition("/")
    loaded = [one for one in (*loading.always, *loading.scoped) if not (revision and one.via)]
    paths = [one.path for one in loaded if is_inside(one.path, workspace.root)]
    session = pick(read_sessions(workspace), name).path if group == "sessions" else None
    if session:
        paths.append(session)
    elif name:
        paths.append(workspace.root / f".claude/skills/{name}/SKILL.md")
    documents = _at(workspace, paths, revision) if revision else {p: read_document(p) for p in paths}
    texts = {path: document.text for path, document in documents.items()}
    if session in documents:
        then = parse_session(documents[session])
        texts[session] = f"Objective: {then.objective}\nDomain: {then.domain}"
    return {workspace.relative(path): texts[path] for path in sorted(texts)}


def as_prompt(instructions: Instructions) -> str:
    parts = (f"# {name}\n\n{text}" for name, text in instructions.items())
    return "\n\n".join(["Follow these instructions of the project.", *parts])
