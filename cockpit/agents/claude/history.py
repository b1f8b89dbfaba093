"""What was done in a thread: prompts, edits, subagent starts, skills and compactions."""

import re
from typing import ClassVar

from msgspec import Struct
from msgspec.structs import asdict, replace

from cockpit.agents.claude.rows import Block, TranscriptLine, decode
from cockpit.agents.claude.scan import Scan
from cockpit.agents.claude.tools import DISPATCH_TOOLS, EDIT_TOOLS, TODO_TOOL
from cockpit.base.files.phrases import shorten

_TOOLS = "|".join((*EDIT_TOOLS, *DISPATCH_TOOLS, TODO_TOOL, "Skill"))
_NOTABLE = re.compile(f'"name":"(?:{_TOOLS})"'.encode()).search


class Event(Struct, array_like=True, gc=False):
    id: str
    """The row's or the tool call's id, which a fork's copy shares."""
    ts: float
    text: str = ""
    command: str = ""
    """The slash command during whose turn this happened."""
    tool: str = ""
    failed: bool = False


class History(Scan):
    KIND: ClassVar[str] = "history-2"

    prompts: list[Event] = []  # noqa: RUF012  (msgspec copies empty defaults)
    edits: list[Event] = []  # noqa: RUF012
    calls: list[Event] = []  # noqa: RUF012
    skills: list[Event] = []  # noqa: RUF012
    compactions: list[float] = []  # noqa: RUF012
    awaited: list[str] = []  # noqa: RUF012
    running: list[str] = []  # noqa: RUF012
    command: str = ""
    unanswered: Event | None = None

    @property
    def dispatches(self) -> list[Event]:
        return [call for call in self.calls if call.tool != TODO_TOOL]

    def copy(self) -> "History":
        """One that can read on without changing this one's lists. The two share their events."""
        lists = {name: value.copy() for name, value in asdict(self).items() if isinstance(value, list)}
        return replace(self, **lists)

    def take(self, line: bytes) -> bool:
        # Most rows are sure to add nothing, and are not decoded. In a string these quotes would be escaped.
        if line.find(b'"role":"assistant"', 0, 700) >= 0:
            if not (self.unanswered or (b'"tool_use"' in line and _NOTABLE(line))):
                return False
        elif not self.awaited and line.find(b'"type":"tool_result"', 0, 700) >= 0:
            return False
        row = decode(line)
        if row is None:
            return False
        if row.type == "assistant":
            self._reply(row)
        elif row.type == "user":
            self._input(row)
        elif row.is_compaction:
            self.compactions.append(row.ts)
        return True

    def _reply(self, row: TranscriptLine) -> None:
        if self.unanswered and not row.is_sidechain:
            # Built-in commands are echoed like skills. Only a skill gets a reply.
            self.prompts.append(self.unanswered)
            self.skills.append(Event(self.unanswered.id, self.unanswered.ts, self.command))
            self.unanswered = None
        for block in row.blocks:
            if block.type == "tool_use":
                self._call(row, block)

    def _call(self, row: TranscriptLine, block: Block) -> None:
        given = block.input
        if block.name in (*EDIT_TOOLS, *DISPATCH_TOOLS, TODO_TOOL) and block.id not in self.awaited:
            self.awaited = [*self.awaited[-50:], block.id]
        if block.name in EDIT_TOOLS and given and (path := given.file_path or given.notebook_path):
            self.edits.append(Event(block.id, row.ts, str(path), self.command))
        elif block.name in DISPATCH_TOOLS or block.name == TODO_TOOL:
            if any(call.id == block.id for call in self.calls[-200:]):
                return
            subject = shorten(str((given and (given.subject or given.description)) or ""), 200)
            self.calls.append(Event(block.id, row.ts, subject, self.command, block.name))
            if block.name != TODO_TOOL:
                self.running.append(block.id)
        elif block.name == "Skill" and given and given.skill:
            self.command = str(given.skill)
            self.skills.append(Event(block.id, row.ts, self.command))

    def _input(self, row: TranscriptLine) -> None:
        results = [block for block in row.blocks if block.type == "tool_result"]
        for block in results:
            if block.tool_use_id in self.awaited:
                self.awaited.remove(block.tool_use_id)
            if block.is_error:
                for event in self.edits[-50:] + self.calls[-50:]:
                    event.failed |= event.id == block.tool_use_id
            if block.tool_use_id in self.running and b'"async_launched"' not in bytes(row.tool_use_result):
                self.running.remove(block.tool_use_id)
        if results:
            return
        if self.running and "<task-notification>" in row.text:
            done = re.findall(r"<tool-use-id>(.*?)</tool-use-id>", row.text)
            self.running = [call for call in self.running if call not in done]
        prompt = row.prompt()
        if not prompt:
            return
        self.unanswered = None
        self.command = prompt.split()[0][1:] if row.is_command else ""
        event = Event(row.uuid, row.ts, command=self.command)
        if row.is_command:
            self.unanswered = event if row.origin or row.row_source != "local" else None
        elif not row.is_scripted:
            self.prompts.append(event)
