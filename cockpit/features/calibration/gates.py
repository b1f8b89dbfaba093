"""This module decides which threads are worth a model's pass, and when."""

from dataclasses import dataclass
from pathlib import Path

from cockpit.agents.claude.tail import read_head
from cockpit.agents.transcript import ThreadSummary
from cockpit.base.workspace.boundary import own_root
from cockpit.base.workspace.root import is_thread_id, root_around, state_of
from cockpit.base.workspace.stays import root_today
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.binding_file import binding_path, load_binding
from cockpit.core.sessions.survey import Survey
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
    """Return the workspace in which the thread began, or nothing if its transcript does not say."""
    head = read_head(path)
    today = root_today(head.cwd, head.started) if head.cwd else ""
    return root_around(today) if today else ""


def why_not(thread: str, tally: ThreadSummary, progress: Progress) -> str:
    """Return why the thread is not due, or nothing if it is."""
    if tally.turns < _TURNS or tally.characters < _CHARACTERS:
        return f"it has {tally.turns} turns and {tally.characters} characters, of {_TURNS} and {_CHARACTERS}"
    if progress.turns and tally.turns < progress.turns + _MORE_TURNS:
        return (
            f"it was analysed at {progress.turns} turns, and is due again at {progress.turns + _MORE_TURNS}"
        )
    if tally.head.scripted:
        return "a script wrote its prompts"
    if role := load_binding(binding_path(state_of(root_around(tally.head.cwd or ".")), thread)).get("role"):
        return f"it is a {role} fork, which repeats its parent"
    return ""


def idle_threads(workspace: Workspace, now: float, minutes: int, *, here: bool) -> list[Due]:
    """List the due threads, oldest first.

    One that failed goes behind, and after three tries waits until it grows.
    """
    with reading() as store:
        known = {progress.thread: progress for progress in store.all(Progress)}
    survey = Survey(workspace, now)
    threads = survey.threads
    every = filter(is_thread_id, survey.own_threads() if here or own_root() else threads.known())
    every = filter(lambda thread: threads.agent(thread).is_analysed, every)
    idle = {t: path for t in every if (path := threads.path(t)) and now - threads.modified(t) >= minutes * 60}
    threads.read(idle)
    due = []
    for thread, path in idle.items():
        progress, source = known.get(thread, Progress(thread)), threads.sources(thread).get(str(path))
        if source and not why_not(thread, source.summary, progress):
            turns = source.summary.turns
            if progress.failures < _TRIES or turns > progress.failed_turns:
                due.append(Due(path, turns, threads.modified(thread), progress.failures))
    return sorted(due, key=lambda one: (one.failures, one.idle_since))
