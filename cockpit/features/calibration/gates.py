"""Which threads are worth a model's pass, and when."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cockpit.agents.claude.tail import read_head
from cockpit.agents.claude.turns import TalkSize
from cockpit.base.files.paths import is_inside, listing, stamp
from cockpit.base.workspace.root import is_thread_id, root_around, state_of
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.binding_file import binding_path, load_binding
from cockpit.features.calibration.records import Progress
from cockpit.features.calibration.store import reading

IDLE_MINUTES = 15
_TURNS, _CHARACTERS, _MORE_TURNS, _TRIES = 4, 500, 10, 3


@dataclass(frozen=True, slots=True)
class Due:
    path: Path
    turns: int
    idle_since: float
    failures: int


def root_of(path: Path) -> str:
    """The workspace in which the thread began, wherever this command runs; empty if it does not say."""
    cwd = read_head(path).cwd
    return root_around(cwd) if cwd else ""


def why_not(path: Path, progress: Progress) -> str:
    """The gate that the thread does not pass; empty if there is none."""
    tally = TalkSize.of(path)
    if tally.turns < _TURNS or tally.characters < _CHARACTERS:
        return f"it has {tally.turns} turns and {tally.characters} characters, of {_TURNS} and {_CHARACTERS}"
    if progress.turns and tally.turns < progress.turns + _MORE_TURNS:
        return (
            f"it was analysed at {progress.turns} turns, and is due again at {progress.turns + _MORE_TURNS}"
        )
    if read_head(path).scripted:
        return "a script wrote its prompts"
    if role := load_binding(binding_path(state_of(root_of(path) or "."), path.stem)).get("role"):
        return f"it is a {role} fork, which repeats its parent"
    return ""


def _transcripts(workspace: Workspace) -> Iterator[tuple[float, Path]]:
    for claude in workspace.claude_folders:
        for project in (claude / "projects" / name for name in listing(claude / "projects")):
            for stem, suffix in map(os.path.splitext, listing(project)):
                path = project / (stem + suffix)
                if suffix == ".jsonl" and is_thread_id(stem) and (found := stamp(path)):
                    yield found[0] / 1e9, path


def idle_threads(workspace: Workspace, now: float, minutes: int, *, here: bool) -> list[Due]:
    """The oldest first, but one that has failed goes behind, and after three tries waits until it grows."""
    with reading() as store:
        known = {progress.thread: progress for progress in store.all(Progress)}
    # A moved project leaves an older copy of a transcript behind.
    newest = {path.stem: (modified, path) for modified, path in sorted(_transcripts(workspace))}
    due = []
    for thread, (modified, path) in newest.items():
        progress = known.get(thread, Progress(thread))
        if now - modified < minutes * 60 or (here and not is_inside(read_head(path).cwd, workspace.root)):
            continue
        if not why_not(path, progress):
            turns = TalkSize.of(path).turns
            if progress.failures < _TRIES or turns > progress.failed_turns:
                due.append(Due(path, turns, modified, progress.failures))
    return sorted(due, key=lambda one: (one.failures, one.idle_since))
