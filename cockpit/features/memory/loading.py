"""This module works out from the files what Claude Code loads for a thread that starts in the root."""

import os
import sys
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec import Struct

from cockpit.agents.claude import user_setup
from cockpit.base.files.paths import is_inside
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.actions.findings import Finding
from cockpit.features.memory import places
from cockpit.features.memory.faults import fault_at
from cockpit.features.memory.imports import TEXT_SUFFIXES, Import, imports_of, index_cut, scope_of, sent_lines
from cockpit.features.memory.notes import INDEX, Note, estimate_tokens, read_note

MAX_HOPS = 4
_MANAGED = {"darwin": "/Library/Application Support/ClaudeCode", "win32": "C:/Program Files/ClaudeCode"}


class Loaded(Struct, frozen=True):
    path: Path
    kind: str
    """The kind is "instructions", "import", "rule" or "index"."""
    tokens: int
    via: Path | None = None
    """This is the file that imports it."""
    globs: tuple[str, ...] = ()


def sent_tokens(note: Note, *, index: bool = False) -> int:
    lines = sent_lines(note)
    return estimate_tokens("\n".join(line for _, line in lines[: index_cut(lines) if index else None]))


class Loading:
    def __init__(self, workspace: Workspace, read: Callable[[Path], Note] = read_note) -> None:
        self._workspace, self._read = workspace, read
        self.always: list[Loaded] = []
        self.scoped: list[Loaded] = []
        self.findings: list[Finding] = []
        self._seen: set[str] = set()
        self._too_deep: list[tuple[Path, Finding]] = []
        settings = user_setup.merged_settings(workspace)
        self._excludes = [
            pattern
            for path in user_setup.settings_files(workspace)
            if isinstance(patterns := user_setup.read_settings(path).get("claudeMdExcludes"), list)
            for pattern in patterns
            if isinstance(pattern, str)
        ]
        self._outside_allowed: bool | None = None
        for folder in (Path(_MANAGED.get(sys.platform, "/etc/claude-code")), workspace.claude_folders[0]):
            self._visit(folder / "CLAUDE.md", "instructions", (), own=True)
        self._rules(workspace.claude_folders[0] / "rules", own=True)
        self._project()
        self.index = places.auto_memory(workspace) / INDEX if places.auto_memory_is_on(settings) else None
        """This is the one MEMORY.md that Claude Code loads by itself."""
        if self.index and os.path.isfile(self.index) and self._first_visit(self.index):
            self._keep(Loaded(self.index, "index", sent_tokens(read(self.index), index=True)))
        self.findings += [f for target, f in self._too_deep if os.path.realpath(target) not in self._seen]

    @property
    def tokens(self) -> int:
        return sum(loaded.tokens for loaded in self.always)

    def _project(self) -> None:
        root = self._workspace.root
        folders = [*reversed(root.parents), root]
        names = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
        present = [folder / name for folder in folders for name in names if os.path.isfile(folder / name)]
        if all(os.path.realpath(path) in self._seen for path in present):
            names = ("AGENTS.md", ".claude/AGENTS.md", "CLAUDE.local.md")
        for folder in folders:
            for name in names:
                self._visit(folder / name, "instructions", ())
            self._rules(folder / ".claude/rules")

    def _rules(self, folder: Path, *, own: bool = False) -> None:
        for path in places.walk(folder):
            if path.suffix == ".md":
                self._visit(path, "rule", (), own=own)

    def _first_visit(self, path: Path) -> bool:
        real = os.path.realpath(path)
        new = real not in self._seen
        self._seen.add(real)
        return new

    def _keep(self, loaded: Loaded) -> None:
        if loaded.tokens or self._read(loaded.path).unreadable:
            (self.scoped if loaded.globs else self.always).append(loaded)

    def _visit(self, path: Path, kind: str, chain: tuple[Path, ...], *, own: bool = False) -> None:
        """`own` is for the user's files, which may import from anywhere."""
        if not os.path.isfile(path) or any(fnmatchcase(path.as_posix(), glob) for glob in self._excludes):
            return
        if not self._first_visit(path):
            return
        note = self._read(path)
        globs: tuple[str, ...] = ()
        if kind == "rule":
            scope = scope_of(note)
            globs = scope.globs
            if scope.fault:
                message = f"this rule looks scoped but is always on: {scope.fault}"
                self.findings.append(fault_at("unscoped-rule", path, scope.line, message))
        self._keep(Loaded(path, kind, sent_tokens(note), chain[-1] if chain else None, globs))
        # What a scoped rule imports is loaded at the start all the same.
        for wanted in imports_of(note):
            if self._follows(wanted, (*chain, path), own):
                self._visit(wanted.target, "import", (*chain, path), own=own)

    def _follows(self, wanted: Import, chain: tuple[Path, ...], own: bool) -> bool:
        target, real = wanted.target, [os.path.realpath(path) for path in chain]

        def finding(kind: str, message: str) -> Finding:
            return fault_at(kind, chain[-1], wanted.line, f"@{wanted.written} {message}")

        if not os.path.isfile(target):
            if wanted.is_meant:
                cause = "is a folder, and only files load" if os.path.isdir(target) else "does not exist"
                self.findings.append(finding("broken-import", cause))
        elif os.path.realpath(target) in real:
            circle = [*chain[real.index(os.path.realpath(target)) :], target]
            self.findings.append(
                finding("import-cycle", f"closes a cycle: {' → '.join(p.name for p in circle)}")
            )
        elif target.suffix and target.suffix.lower() not in TEXT_SUFFIXES:
            self.findings.append(finding("skipped-import", "is not a kind of file that Claude Code loads"))
        elif len(chain) > MAX_HOPS:
            message = f"is {len(chain)} imports away from {chain[0].name}; Claude Code stops after {MAX_HOPS}"
            self._too_deep.append((target, finding("import-depth", message)))
        elif own or is_inside(os.path.realpath(target), self._workspace.root) or self._may_leave():
            return True
        elif os.path.realpath(target) not in self._seen:
            message = "is outside the project, and loads only once you approve that in Claude Code"
            self.findings.append(finding("skipped-import", message))
        return False

    def _may_leave(self) -> bool:
        if self._outside_allowed is None:
            project = places.claude_state(self._workspace)[2]
            self._outside_allowed = project.get("hasClaudeMdExternalIncludesApproved") is True
        return self._outside_allowed
