"""A reply reaches its thread later than the user typed it. This module keeps both times, for the hours."""

import contextlib
import json
from pathlib import Path
from typing import Any, NamedTuple

from cockpit.base.files import jsonl
from cockpit.base.files.dates import timestamp
from cockpit.base.files.folders import state_folder
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.timeline.folders import TimelineFolders

_NOTED_WITHIN = 60
"""An arrival is noted at most this many seconds after the transcript shows it."""


class Arrival(NamedTuple):
    thread: str
    noted: float
    typed: float | None


def _path() -> Path:
    """One log serves all workspaces, since they share the user's time. It holds no words."""
    return Path(state_folder(), "arrivals.jsonl")


def note_arrival(thread: str, noted: float, typed: float) -> None:
    jsonl.append(_path(), Arrival(thread, noted, typed)._asdict())


def _parse(record: dict[str, Any]) -> Arrival:
    noted = timestamp(record.get("noted"))
    if noted is None:
        raise ValueError("it has no time")
    return Arrival(str(record.get("thread")), noted, timestamp(record.get("typed")))


def _in_timeline(workspace: Workspace) -> list[Arrival]:
    """Release 8f17957 noted a queued reply only in the timeline, and not when it was typed."""
    found = []
    for path in TimelineFolders(workspace).files("timeline.jsonl"):
        with contextlib.suppress(OSError), path.open("rb") as file:
            for line in (line for line in file if b'"the queue"' in line):
                with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
                    record = json.loads(line)
                    if record["via"] == "the queue":
                        found.append(_parse({"thread": record["session"], "noted": record["ts"]}))
    return found


def read_arrivals(workspace: Workspace) -> dict[str, list[Arrival]]:
    """This gives the arrivals in each thread."""
    log = jsonl.Log(_path(), _parse)
    log.refresh()
    by_thread: dict[str, list[Arrival]] = {}
    for arrival in (*log.records, *_in_timeline(workspace)):
        known = by_thread.setdefault(arrival.thread, [])
        if arrival.typed or all(abs(arrival.noted - other.noted) > 2 for other in known):
            known.append(arrival)
    return by_thread


def typing_times(prompts: set[float], arrivals: list[Arrival]) -> dict[float, float | None]:
    """For each prompt that was a reply, this gives when the user typed it, if that is known."""
    typed: dict[float, float | None] = {}
    for arrival in arrivals:
        # The timeline's times are cut to the second.
        latest = arrival.noted if arrival.typed else arrival.noted + 1
        if near := [ts for ts in prompts - typed.keys() if arrival.noted - _NOTED_WITHIN < ts <= latest]:
            typed[max(near)] = arrival.typed
    return typed
