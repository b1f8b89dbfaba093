"""This module measures threads at their first reply, which includes what no file accounts for."""

import itertools
import statistics
from dataclasses import dataclass

from cockpit.agents.claude.tail import first_reply
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.survey import Survey
from cockpit.features.memory.notes import estimate_tokens

SAMPLE = 10
_LONG_PROMPT = 2000


@dataclass(frozen=True, slots=True)
class Startup:
    tokens: int
    """This is the median size of the threads that were measured."""
    threads: int


def measure_startup(workspace: Workspace) -> Startup | None:
    threads = Survey(workspace).threads
    ours = filter(threads.is_ours, sorted(threads.nearby, key=threads.modified, reverse=True))
    # A fork copies its parent's first reply, id and all.
    found = filter(
        None, map(first_reply, filter(None, map(threads.path, itertools.islice(ours, SAMPLE * 5))))
    )
    firsts = {first for first in found if estimate_tokens(first.prompt) <= _LONG_PROMPT}
    sizes = [first.tokens for first in sorted(firsts, key=lambda first: -first.ts)[:SAMPLE]]
    return Startup(round(statistics.median(sizes)), len(sizes)) if sizes else None
