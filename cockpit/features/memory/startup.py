"""How large threads really are at their first reply, which includes what no file accounts for."""

import itertools
import statistics
from dataclasses import dataclass
from pathlib import Path

from cockpit.agents.claude.locate import Transcripts
from cockpit.agents.claude.rows import decode
from cockpit.agents.claude.tail import read_head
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


def _first_reply(path: Path) -> tuple[str, float, int] | None:
    """Its id, time and context, unless the thread began with a summary, a long prompt or a script."""
    typed = 0
    try:
        with path.open("rb") as file:
            for row in filter(None, map(decode, itertools.islice(file, 200))):
                typed += estimate_tokens(row.text) if row.type == "user" else 0
                if row.is_compaction or row.is_compact_summary or row.is_scripted or typed > _LONG_PROMPT:
                    return None
                if row.context and row.message:
                    return row.message.id, row.ts, row.context
    except OSError:
        pass
    return None


def measure_startup(workspace: Workspace) -> Startup | None:
    # A fork copies its parent's first reply, id and all.
    firsts = set(filter(None, map(_first_reply, workspace_transcripts(workspace)[: SAMPLE * 5])))
    sizes = [tokens for _, _, tokens in sorted(firsts, key=lambda first: -first[1])[:SAMPLE]]
    return Startup(round(statistics.median(sizes)), len(sizes)) if sizes else None
