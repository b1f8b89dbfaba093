"""Which servers, skills and hooks the workspace's threads really used."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar

import msgspec
from msgspec import Struct

from cockpit.agents.claude.locate import subagent_files
from cockpit.agents.claude.rows import decode
from cockpit.agents.claude.scan import Scan
from cockpit.base.files.dates import stamp_seconds

_WORTH_DECODING = re.compile(rb'"mcp__|"Skill"|<command-name>|"hook_|stop_hook_summary')


class Use(Struct, array_like=True, frozen=True, gc=False):
    kind: str
    """ "server", "skill" (commands too) or "hook"."""
    name: str
    """For a hook, its event and its command line with a space between."""
    id: str
    """A fork's copy of the row has the same."""
    ts: float


class _Run(Struct, rename="camel", gc=False):
    hook_event: str = "Stop"
    command: str = ""
    tool_use_id: str = msgspec.field(default="", name="toolUseID")


class _HookRow(Struct, rename="camel", gc=False):
    timestamp: str = ""
    tool_use_id: str = msgspec.field(default="", name="toolUseID")
    attachment: _Run | None = None
    data: _Run | None = None
    hook_infos: list[_Run] = []


def _hook_runs(line: bytes) -> Iterator[Use]:
    try:
        row = msgspec.json.decode(line, type=_HookRow)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError):
        return
    for run in (row.attachment, row.data, *row.hook_infos):
        if run and run.command:
            key = run.tool_use_id or row.tool_use_id or row.timestamp
            yield Use("hook", f"{run.hook_event} {run.command}", key, stamp_seconds(row.timestamp))


class ToolUse(Scan):
    KIND: ClassVar[str] = "tool-use-1"

    uses: list[Use] = []  # noqa: RUF012

    def take(self, line: bytes) -> bool:
        if not _WORTH_DECODING.search(line):
            return line.endswith(b"\n")
        row = decode(line)
        if row is None:
            return False
        for block in row.blocks:
            if block.type == "tool_use" and block.name.startswith("mcp__"):
                self.uses.append(Use("server", block.name.split("__")[1], block.id, row.ts))
            elif block.type == "tool_use" and block.name == "Skill" and block.input and block.input.skill:
                self.uses.append(Use("skill", str(block.input.skill).lstrip("/"), block.id, row.ts))
        if row.is_command and (prompt := row.prompt()):
            self.uses.append(Use("skill", prompt.split()[0][1:], row.uuid, row.ts))
        if row.type not in ("user", "assistant"):
            self.uses += _hook_runs(line)
        return True


def uses_in(transcripts: list[Path]) -> dict[tuple[str, str], list[float]]:
    """The times of use, by kind and name, with those of subagents."""
    files = (file for path in transcripts for file in (path, *subagent_files(path)))
    once = {(use.kind, use.name, use.id): use.ts for file in files for use in ToolUse.of(file).uses}
    found: dict[tuple[str, str], list[float]] = {}
    for (kind, name, _), ts in once.items():
        found.setdefault((kind, name), []).append(ts)
    return found
