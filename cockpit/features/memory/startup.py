"""How large threads really are at their first reply, which includes what no file accounts for."""

import statistics
from dataclasses import dataclass
from pathlib import Path

from cockpit.agents.claude.locate import Transcripts
from cockpit.agents.claude.tail import first_reply, read_head
from cockpit.base.files.paths import is_inside, stamp
from cockpit.base.workspace.workspace import Workspace
from cockpit.features.memory.notes import estimate_tokens

SAMPLE = 10
_LONG_PROMPT = 2000


@dataclass(frozen=True, slots=True)
class Startup:
    tokens: int
    """The median."""
    threads: int


def workspace_transcripts(workspace: Workspace) -> list[Path]:
    """The transcripts of threads that began in the workspace, the last changed first."""
    transcripts = Transcripts(workspace.claude_folders, workspace.root)
    transcripts.refresh()
    paths = filter(None, map(transcripts.find, transcripts.nearby))
    ours = [path for path in paths if is_inside(read_head(path).cwd or "/", workspace.root)]
    return sorted(ours, key=lambda path: stamp(path) or (0, 0, 0), reverse=True)


def measure_startup(workspace: Workspace) -> Startup | None:
    # A fork copies its parent's first reply, id and all.
    found = filter(None, map(first_reply, workspace_transcripts(workspace)[: SAMPLE * 5]))
    firsts = {first for first in found if estimate_tokens(first.prompt) <= _LONG_PROMPT}
    sizes = [first.tokens for first in sorted(firsts, key=lambda first: -first.ts)[:SAMPLE]]
    return Startup(round(statistics.median(sizes)), len(sizes)) if sizes else None
