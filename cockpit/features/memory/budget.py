"""What every thread loads may not grow past the size that the user accepted, which is the baseline."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from cockpit.base.files import phrases, state_file
from cockpit.base.files.state_records import Count, Time
from cockpit.base.workspace.workspace import Workspace
from cockpit.features.memory.loading import Loaded, Loading
from cockpit.features.memory.notes import estimate_tokens, read_note


@dataclass(frozen=True, slots=True)
class Baseline:
    tokens: int
    """This is what was loaded when the baseline was accepted, plus any room that the user allowed."""
    files: dict[str, int]
    accepted: float


class _StoredBaseline(TypedDict):
    tokens: Count
    files: dict[str, Count]
    accepted: Time


class _Stored(TypedDict, total=False):
    baseline: _StoredBaseline
    refused: Count


@dataclass(frozen=True, slots=True)
class Move:
    """A move is one way to shrink what every thread loads."""

    path: Path
    line: int
    tokens: int
    message: str


def _path(workspace: Workspace) -> Path:
    return workspace.state / "memory-budget.json"


def read_baseline(workspace: Workspace) -> Baseline | None:
    saved = state_file.load(_path(workspace), _Stored).get("baseline")
    return Baseline(saved["tokens"], saved["files"], saved["accepted"]) if saved else None


class Budget:
    def __init__(self, workspace: Workspace, loading: Loading | None = None) -> None:
        self.workspace = workspace
        self.files = sorted((loading or Loading(workspace)).always, key=lambda loaded: -loaded.tokens)
        self.tokens = sum(loaded.tokens for loaded in self.files)
        self.baseline = read_baseline(workspace)

    @property
    def over(self) -> int:
        return max(0, self.tokens - self.baseline.tokens) if self.baseline else 0

    def growth(self, loaded: Loaded) -> int | None:
        if self.baseline is None:
            return None
        return loaded.tokens - self.baseline.files.get(self.workspace.relative(loaded.path), 0)

    def accept(self, now: float, room: int = 0) -> None:
        files = {self.workspace.relative(loaded.path): loaded.tokens for loaded in self.files}
        with state_file.edit(_path(self.workspace), _Stored) as stored:
            stored["baseline"] = {"tokens": self.tokens + room, "files": files, "accepted": now}
        self.baseline = Baseline(self.tokens + room, files, now)

    def room(self) -> int:
        """Return how many tokens may be added.

        With no baseline, that is as many as were cut since the last refusal.
        """
        limit = (
            self.baseline.tokens
            if self.baseline
            else state_file.load(_path(self.workspace), _Stored).get("refused")
        )
        return limit - self.tokens if isinstance(limit, int) else 0

    def note_refusal(self) -> None:
        if self.baseline is None:
            with state_file.edit(_path(self.workspace), _Stored) as stored:
                stored["refused"] = self.tokens + max(0, self.room())

    def moves(self) -> list[Move]:
        """Return three things to take out of the tier, starting with the files that grew."""
        files = sorted(self.files, key=lambda loaded: -max(0, self.growth(loaded) or 0))
        return [_move(loaded) for loaded in files[:3]]


def _move(loaded: Loaded) -> Move:
    path, note = loaded.path, read_note(loaded.path)
    if loaded.kind == "rule":
        return Move(path, 1, loaded.tokens, "give this rule `paths:`, so that it loads only with those files")
    if loaded.kind == "index" and note.lines:
        row = max(range(len(note.lines)), key=lambda index: len(note.lines[index]))
        message = "cut this line, the longest, to a headline, and put the rest behind its pointer"
        return Move(path, row + 1, estimate_tokens(note.lines[row]), message)
    if loaded.via and not path.name.lower().startswith(("pitfall", "agents", "memory")):
        message = f"drop the @ in {loaded.via.name}, which leaves a pointer that is read on demand"
        return Move(path, 1, loaded.tokens, message)
    tops = [heading for heading in note.headings if heading.level == 2] or note.headings[1:]
    ends = [*(heading.line for heading in tops[1:]), len(note.lines)]
    sizes = [
        (estimate_tokens("\n".join(note.lines[h.line : end])), h) for h, end in zip(tops, ends, strict=False)
    ]
    if not sizes:
        return Move(
            path, 1, loaded.tokens, "move what is not always needed to a scoped rule or behind a pointer"
        )
    size, heading = max(sizes)
    message = (
        f"move “{phrases.shorten(heading.title, 40)}”, its largest part, to a scoped rule or behind a pointer"
    )
    return Move(path, heading.line + 1, size, message)
