"""The whole memory, read once in a worker so that a screen can draw it without touching a file."""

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
    brain: MemoryFiles
    budget: Budget
    moves: list[Move]
    startup: Startup | None
    findings: list[Finding]
    marks: dict[str, list[Mark]]
    tokens: dict[Path, int]
    backlinks: dict[Path, dict[Path, int]]
    is_whole: bool = True

    @classmethod
    def of_names(cls, brain: MemoryFiles) -> "Overview":
        """For a large memory, until its notes have been read."""
        budget = Budget(brain.workspace, brain.loading)
        return cls(brain, budget, [], None, [], {INVARIANT: [], OPEN_ITEM: []}, {}, {}, is_whole=False)

    @classmethod
    def of(cls, brain: MemoryFiles) -> "Overview":
        budget = Budget(brain.workspace, brain.loading)
        notes = [brain.note(path) for path in brain.entries]
        marks = {
            sign: [Mark(note.path, *found) for note in notes for found in note.marked(sign)]
            for sign in (INVARIANT, OPEN_ITEM)
        }
        tokens = {path: brain.tokens(entry) for path, entry in brain.entries.items()}
        startup = measure_startup(brain.workspace)
        findings = undismissed(brain.workspace, lint(brain), time.time())
        return cls(brain, budget, budget.moves(), startup, findings, marks, tokens, brain.backlinks)
