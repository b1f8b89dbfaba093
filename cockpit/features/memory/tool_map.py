"""The tool map compares the tools that are set up with their use, and with the user's own list of them."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cockpit.agents.index.catalog import Sources
from cockpit.agents.index.database import Database
from cockpit.agents.index.sources import pieces
from cockpit.base.files import phrases
from cockpit.base.files.problems import Problem
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.actions.findings import Finding
from cockpit.core.sessions.survey import Survey
from cockpit.features.memory.notes import Note, read_note
from cockpit.features.memory.tool_listing import listed_tools, mentions
from cockpit.features.memory.tools import InstalledTool, Setup


@dataclass(frozen=True, slots=True)
class UsedTool:
    tool: InstalledTool
    uses: int | None
    """The count is None for a hook without a recorded run, since Claude Code records only some."""
    last_used: float | None


def _finding(kind: str, name: str, path: Path | None, line: int | None, message: str) -> Finding:
    """The kind is "unlisted", "gone" or "unused", and the subject is the tool's name."""
    return Finding(
        kind, message, level="note" if kind == "unused" else "warn", path=path, line=line, subject=name
    )


def _key(name: str) -> str:
    """Return a server's name as it stands in the names of its tools."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)


def _uses(database: Database, sources: Sources) -> dict[tuple[str, str], list[float]]:
    """Return the times of use, by kind and name. A fork's copy of a use has its id."""
    every = (
        use for source in sources.values() for piece in pieces(database, source, "uses") for use in piece.uses
    )
    found: dict[tuple[str, str], list[float]] = {}
    for (kind, name, _), ts in {
        (use.kind, use.name, use.id): use.ts for use in every if use.kind != "shell"
    }.items():
        found.setdefault((kind, name), []).append(ts)
    return found


class ToolMap:
    def __init__(self, workspace: Workspace) -> None:
        setup, survey = Setup(workspace), Survey(workspace)
        transcripts = list(filter(survey.threads.last_active, survey.own_threads()))
        uses = survey.threads.index.ask(transcripts, _uses)
        self.threads, self.problems = len(transcripts), setup.problems
        known = {_key(tool.name) for tool in setup.tools if tool.kind == "server"}
        # Connectors of a claude.ai account and servers given on the command line are in no file.
        extra = [
            InstalledTool("server", name, None)
            for kind, name in uses
            if kind == "server" and name not in known
        ]
        self.tools = []
        for tool in sorted(
            [*setup.tools, *extra], key=lambda tool: (tool.kind != "server", tool.kind, tool.name)
        ):
            if tool.kind == "hook":
                names = dict.fromkeys((tool.command, tool.command.split(" ")[0]))
                times = [ts for name in names for ts in uses.get(("hook", f"{tool.event} {name}"), [])]
            else:
                times = uses.get(
                    ("server", _key(tool.name)) if tool.kind == "server" else ("skill", tool.name), []
                )
            count = len(times) if times or tool.kind != "hook" else None
            self.tools.append(UsedTool(tool, count, max(times, default=0) or None))
        path = workspace.path(workspace.config.tool_map)
        self.path = path if os.path.exists(path) else None
        self.findings = list(self._compare(read_note(path))) if self.path else []
        self.findings += self._unused()

    def _unused(self) -> Iterator[Finding]:
        if not self.threads:
            return
        for one in self.tools:
            if one.tool.kind == "server" and not one.uses:
                message = f"server {one.tool.name} was never used in {phrases.count(self.threads, 'thread')}"
                yield _finding("unused", one.tool.name, one.tool.path, None, message)

    def _compare(self, note: Note) -> Iterator[Finding]:
        if note.unreadable:
            self.problems.append(Problem(note.path, None, note.unreadable))
            return
        names: set[str] = set()
        ours = {one.tool.name for one in self.tools if one.tool.is_cockpits}
        for kind, name in dict.fromkeys((one.tool.kind, one.tool.name) for one in self.tools):
            spellings = {name, _key(name), name.rpartition(":")[2]}
            if kind == "hook":
                spellings.add(Path(name).stem)
            names |= {spelling.casefold() for spelling in spellings}
            if name not in ours and not mentions(note, spellings):
                yield _finding("unlisted", name, note.path, None, f"{kind} {name} is not in the map")
        names |= {one.tool.event.casefold() for one in self.tools}
        for kind, line, name in listed_tools(note):
            if name.casefold() not in names and name.rpartition("/")[2].casefold() not in names:
                yield _finding("gone", name, note.path, line, f"{kind} {name} is in the map but not set up")
