"""The overview is the whole memory, read once in a worker so that a screen can draw it without any file."""

import time
from dataclasses import dataclass
from pathlib import Path

from cockpit.core.actions.findings import Finding, undismissed
from cockpit.features.memory.budget import Budget, Move
from cockpit.features.memory.files import MemoryFiles
from cockpit.features.memory.lint import lint
from cockpit.features.memory.startup import Startup, measure_startup

INVARIANT, OPEN_ITEM = "⚠", "🔓"


@dataclass(frozen=True, slots=True)
class Mark:
    path: Path
    line: int
    text: str


@dataclass(frozen=True, slots=True, eq=False)
class Overview:
    memory: MemoryFiles
    budget: Budget
    moves: list[Move]
    startup: Startup | None
    findings: list[Finding]
    marks: dict[str, list[Mark]]
    tokens: dict[Path, int]
    backlinks: dict[Path, dict[Path, int]]
    is_whole: bool = True

    @classmethod
    def of_names(cls, memory: MemoryFiles) -> "Overview":
        """Make an overview of file names alone, to show while a large memory is being read."""
        budget = Budget(memory.workspace, memory.loading)
        return cls(memory, budget, [], None, [], {INVARIANT: [], OPEN_ITEM: []}, {}, {}, is_whole=False)

    @classmethod
    def of(cls, memory: MemoryFiles) -> "Overview":
        budget = Budget(memory.workspace, memory.loading)
        notes = [memory.note(path) for path in memory.entries]
        marks = {
            sign: [Mark(note.path, *found) for note in notes for found in note.marked(sign)]
            for sign in (INVARIANT, OPEN_ITEM)
        }
        tokens = {path: memory.tokens(entry) for path, entry in memory.entries.items()}
        startup = measure_startup(memory.workspace)
        findings = undismissed(memory.workspace, lint(memory), time.time())
        return cls(memory, budget, budget.moves(), startup, findings, marks, tokens, memory.backlinks)
