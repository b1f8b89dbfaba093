"""The one pass over a Claude Code transcript."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from cockpit.agents.claude.rows import (
    Block,
    LineUsage,
    Message,
    ReplyLine,
    TranscriptLine,
    decode,
    decode_reply,
)
from cockpit.agents.claude.tools import (
    DISPATCH_TOOLS,
    EDIT_TOOLS,
    QUESTION_TOOL,
    READ_TOOL,
    SHELL_TOOLS,
    TODO_LIST_TOOL,
    TODO_TOOL,
    TODO_UPDATE_TOOL,
    WEB_TOOLS,
)
from cockpit.agents.reader import TranscriptReader, spoken
from cockpit.agents.transcript import Event, Head, Reply, Use, digest
from cockpit.base.files.dates import stamp_seconds
from cockpit.base.files.phrases import shorten

_NAME = "Claude"
_AWAITED = frozenset((*EDIT_TOOLS, *DISPATCH_TOOLS, TODO_TOOL, QUESTION_TOOL))
_BRACKET, _OPENING = ord("["), 17
_RESULT, _THINKING, _REPLY = "result", "thinking", "reply"
_OPENINGS = {
    b'[{"type":"tool_re': _RESULT,
    b'[{"tool_use_id":"': _RESULT,
    b'[{"type":"thinkin': _THINKING,
    b'[{"type":"text","': _REPLY,
    b'[{"type":"tool_us': _REPLY,
}
"""What a row likely is, by how its list of blocks begins."""
_RAN_TO_ITS_END = b'"interrupted":false'
"""A shell command that failed has only a message in place of the record that says this."""
_FAILED = b'"is_error":true'
_CALL_ID = re.compile(rb'"tool_use_id":"([ !#-~]*)').search
_TODO_NUMBER = re.compile(rb"Task #(\w+) created").search
"""An update names a to-do item by this number, which only the result of its creation gives."""
_PROGRESS = b'"type":"progress"'
_LOGS = (b'{"type":"api-request', b'{"type":"file-history', b'{"type":"call-started"')


def _take_counts(reply: Reply, model: str, usage: LineUsage) -> None:
    if usage.iterations:
        usage = usage.billed()
    reply.model, reply.input, reply.output = model, usage.input_tokens, usage.output_tokens
    reply.cache_creation, reply.cache_read = usage.cache_creation_input_tokens, usage.cache_read_input_tokens
    if usage.cache_creation:
        reply.cached_for_an_hour = usage.cache_creation.ephemeral_1h_input_tokens


@dataclass(slots=True, repr=False, eq=False)
class ClaudeReader(TranscriptReader):
    stamp: str = ""
    """The time of the last row of the conversation."""
    awaited: list[str] = field(default_factory=list)
    running: dict[str, Use] = field(default_factory=dict)
    """Shell commands and reads, by their call, until their results come."""
    command: str = ""
    unanswered: Event | None = None

    places: dict[str, int] = field(default_factory=dict)
    """The rows that stood just before something the user said, each with the turn that it ended."""
    since_reply: dict[str, int] = field(default_factory=dict)
    is_chained: bool = False

    reply: Reply | None = None
    reply_id: str = ""
    request_id: str = ""
    is_named: bool = False
    """Whether it has Anthropic's own ids, which no other reply has. A gateway may use one for all."""
    first_size: int = 0
    is_open: bool = False
    """Whether the reply's last row had no stop reason."""
    heard: int = 0
    """What came since that row: 1 for a tool's result, 2 for the user's words."""

    def take(self, lines: Iterable[bytes]) -> None:
        """Read more lines. Most bytes are tools' output and thinking, which are decoded only where they may
        matter.
        """
        skipped = thought = b""
        for self.line, line in enumerate(lines, self.line + 1):  # noqa: B020
            # The first list is nearly always the message's blocks. In a string, its quotes would be escaped.
            at = line.find(_BRACKET)
            kind = _OPENINGS.get(line[at : at + _OPENING])
            if kind and line.find(_PROGRESS, 0, at) >= 0:
                kind = None  # The blocks are a subagent's.
            if kind is _RESULT:
                ran = self._settle(line, at) if self.running else False
                if self.awaited:
                    self._settle_edit(line, at)
                if not (self.awaited or thought) and (ran or line.find(b"user said:", at, at + 330) < 0):
                    skipped, self.heard = line, self.heard or 1
                    continue
            elif kind is _THINKING and not thought and line.find(b"},{", at) < 0:
                thought = line
                continue
            if line.startswith(_LOGS):
                continue
            row = decode_reply(line) if kind is _REPLY and self.is_chained else decode(line)
            if not row or (row.type == "progress" and self._progress(row)):
                continue
            message = row.message if row.type == "assistant" else None
            if thought:
                # The reply's next row repeats all that its thinking says of it.
                if not (message and row.request_id[:4] == "req_" and thought.find(message.id.encode()) >= 0):
                    self._think(thought)
                thought = b""
            if message:
                self._reply(row, message)
            elif whole := row if isinstance(row, TranscriptLine) else decode(line):
                if self.running and row.type == "user":
                    self._settle(line, 0)
                self._other(whole)
        if thought:
            self._think(thought)
        if skipped and (whole := decode(skipped)):
            self._note_head(whole)
            self.stamp = max(self.stamp, whole.timestamp)

    def _settle(self, line: bytes, start: int) -> bool:
        """Note a call's result without decoding it, since it may be huge. Return whether a command ran to its
        end.
        """
        found = _CALL_ID(line, start)
        if use := found and self.running.pop(found[1].decode(), None):
            if use.kind == "read":
                use.size = _end_of_blocks(line, start)
                self.piece.uses.append(use)
            elif line.rfind(_RAN_TO_ITS_END, -1000) >= 0:
                return True
            elif _has_failed(line):
                self.piece.uses.append(Use("failed", use.name, use.id, use.ts))
        return False

    def _settle_edit(self, line: bytes, start: int) -> None:
        """Stop waiting for an edit that went well. Its result repeats the whole file, and tells no more."""
        call = found[1].decode() if (found := _CALL_ID(line, start)) else ""
        is_edit = call in self.awaited and any(edit.id == call for edit in self.history.edits[:-10:-1])
        if is_edit and line.find(_FAILED, start, _end_of_blocks(line, start)) < 0:
            self.awaited.remove(call)

    def _progress(self, row: ReplyLine) -> bool:
        """Count the subagent's reply that a progress row repeats. Return whether it repeats a message."""
        inner = row.data.message if isinstance(row, TranscriptLine) and row.data else None
        if inner and inner.message and inner.message.usage and inner.message.id:
            # Its key is the one that the subagent's own file gives it, so it counts once.
            key = inner.message.id
            if not inner.request_id.startswith("req_"):
                key += f" {inner.message.usage.context} "
            reply = Reply(digest(key), inner.ts or stamp_seconds(row.timestamp))
            _take_counts(reply, inner.message.model, inner.message.usage)
            self.piece.replies.append(reply)
        return inner is not None

    def _think(self, line: bytes) -> None:
        if (row := decode(line)) and row.type == "assistant" and row.message:
            self._reply(row, row.message)

    def finish(self) -> None:
        TranscriptReader.finish(self)
        self.summary.last_active = stamp_seconds(self.stamp)

    def _note_head(self, row: TranscriptLine) -> None:
        if not self.summary.head.cwd and row.cwd:
            self.summary.head = Head(row.cwd, row.ts, "", row.is_scripted)

    def _reply(self, row: ReplyLine, message: Message) -> None:
        """A reply is written as a row for each block, and only the last is sure to have the final counts."""
        self.stamp, ts = row.timestamp, row.ts
        if usage := message.usage:
            size = usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens
            reply, repeated = self.reply, message.id == self.reply_id and row.request_id == self.request_id
            if not (reply and repeated and (self.is_named or (message.id and self._continues(row, size)))):
                reply = self._begin_reply(row, message, ts, size, repeated)
            elif not self.piece.replies or self.piece.replies[-1] is not reply:
                self.piece.replies.append(reply)
            self.heard, self.is_open = 0, not message.stop_reason
            if usage.iterations:
                size = usage.context
            _take_counts(reply, message.model, usage)
            reply.context = 0 if row.is_sidechain else size
            if reply.copied:
                self.summary.copied_until = self.line
        if self.unanswered and not row.is_sidechain:
            # Built-in commands are echoed like skills. Only a skill gets a reply.
            self.history.prompts.append(self.unanswered)
            self.history.skills.append(Event(self.unanswered.id, self.unanswered.ts, self.command))
            self.unanswered = None
        text = ""
        for block in (
            [Block("text", message.content)] if isinstance(message.content, str) else message.content
        ):
            if block.type == "text":
                text = f"{text}\n{block.text}" if text else block.text
            elif block.name in SHELL_TOOLS and block.input:
                self.run(str(block.input.command), ts, self.command)
                self.running[block.id] = self.piece.uses[-1]
            elif block.type == "tool_use":
                self._call(block, ts)
        if text and not (row.is_sidechain or row.is_api_error_message or message.model == "<synthetic>"):
            self.say(_NAME, text, ts, row.uuid)

    def _continues(self, row: ReplyLine, size: int) -> bool:
        if self.heard:
            # A tool that ran while the reply was still being written puts its result among the reply's rows.
            return self.heard == 1 and (row.api_block_index > 0 or 0 < size == self.first_size)
        return self.is_open or size == self.first_size or row.api_block_index > 0

    def _begin_reply(self, row: ReplyLine, message: Message, ts: float, size: int, repeated: bool) -> Reply:
        self.reply_id, self.request_id, self.first_size = message.id, row.request_id, size
        if len(self.running) > 20:
            self.running = {}
        key = message.id or row.uuid
        self.is_named = row.request_id[:4] == "req_" and key[:4] == "msg_"
        if not self.is_named:
            key += f" {size} {row.timestamp if repeated or not size or key[:4] != 'msg_' else ''}"
        reply = self.reply = Reply(digest(key), ts)
        if row.request_session_id:
            reply.copied = row.request_session_id != row.session_id
        self.piece.replies.append(reply)
        if self.since_reply and not row.is_sidechain:
            self.since_reply = {}
        if not self.is_chained and isinstance(row, TranscriptLine):
            self.is_chained = bool(row.parent_uuid)
            self._note_head(row)
        return reply

    def _call(self, block: Block, ts: float) -> None:
        given, history = block.input, self.history
        if block.name in _AWAITED and block.id not in self.awaited:
            self.awaited = [*self.awaited[-50:], block.id]
        if block.name in EDIT_TOOLS and given and (path := given.file_path or given.notebook_path):
            history.edits.append(Event(block.id, ts, str(path), self.command))
        elif block.name in DISPATCH_TOOLS or block.name == TODO_TOOL:
            if any(call.id == block.id for call in history.calls[-50:]):
                return
            subject = shorten(str((given and (given.subject or given.description)) or ""), 200)
            history.calls.append(Event(block.id, ts, subject, self.command, block.name))
            if block.name != TODO_TOOL:
                history.running.append(block.id)
            else:
                history.todos.append(Event(block.id, ts, subject))
        elif block.name == TODO_LIST_TOOL and given:
            self.list_todos(given.todos, "content", ts)
        elif block.name == TODO_UPDATE_TOOL and given and given.status in ("completed", "deleted"):
            history.todos = [todo for todo in history.todos if todo.id != str(given.task_id)]
        elif block.name == "Skill" and given and given.skill:
            self.command = str(given.skill)
            history.skills.append(Event(block.id, ts, self.command))
            self.piece.uses.append(Use("skill", self.command.lstrip("/"), block.id, ts))
        elif block.name == READ_TOOL and given and given.file_path:
            self.running[block.id] = Use("read", str(given.file_path), self.command, ts)
        elif block.name in WEB_TOOLS:
            self.piece.uses.append(Use("web", "", self.command, ts))
        elif block.name.startswith("mcp__"):
            self.piece.uses.append(Use("server", block.name.split("__")[1], block.id, ts))

    def _other(self, row: TranscriptLine) -> None:
        self._note_head(row)
        if row.type in ("user", "system"):
            self.stamp = row.timestamp
        if row.type != "user":
            self._event(row)
        elif results := [block for block in row.blocks if block.type == "tool_result"]:
            self._results(row, results)
            return
        else:
            self.heard = self.heard or 1
        if self.history.running and "<task-notification>" in row.text:
            done = re.findall(r"<tool-use-id>(.*?)</tool-use-id>", row.text)
            self.history.running = [call for call in self.history.running if call not in done]
        if prompt := row.prompt():
            self._prompt(row, prompt)
        elif row.uuid and not row.is_sidechain:
            self.since_reply[row.uuid] = self._place(row)

    def _event(self, row: TranscriptLine) -> None:
        if row.is_compaction:
            self.history.compactions.append(row.ts)
        for run in (row.attachment, row.data, *row.hook_infos):
            if run and run.command:
                key = run.tool_use_id or row.tool_use_id or row.timestamp
                self.piece.uses.append(Use("hook", f"{run.hook_event} {run.command}", key, row.ts))

    def _results(self, row: TranscriptLine, results: list[Block]) -> None:
        self.heard, history = self.heard or 1, self.history
        for block in results:
            if block.tool_use_id in self.awaited:
                self.awaited.remove(block.tool_use_id)
            for todo in (todo for todo in history.todos[-50:] if todo.id == block.tool_use_id):
                if number := _TODO_NUMBER(bytes(block.content)):
                    todo.id = number[1].decode()
            if block.is_error:
                for event in history.edits[-50:] + history.calls[-50:]:
                    event.failed |= event.id == block.tool_use_id
            if block.tool_use_id in history.running and b'"async_launched"' not in bytes(row.tool_use_result):
                history.running.remove(block.tool_use_id)
        answers = row.answers()
        for place, (question, answer) in enumerate(answers):
            self.say(_NAME, question, row.ts, f"{row.uuid}?{place}")
            self.hear(answer, row.ts, f"{row.uuid}!{place}", self.turn, is_attended=row.is_attended)
        if answers and not row.is_scripted:
            history.prompts.append(Event(row.uuid, row.ts, command=self.command, turn=self.turn))

    def _place(self, row: TranscriptLine) -> int:
        """The turn that the row follows. Going back hangs it where something that the user said hung."""
        parent = row.parent
        if parent is None or not (parent or self.is_chained):
            return self.turn
        self.is_chained = True
        return self.since_reply.setdefault(parent, self.places.get(parent, self.turn) if parent else 0)

    def _prompt(self, row: TranscriptLine, prompt: str) -> None:
        after, is_command, ts = self._place(row), row.is_command, row.ts
        self.places |= self.since_reply
        self.since_reply, self.heard = {}, 2
        self.hear(
            spoken(prompt) or prompt, ts, row.uuid, after, is_command=is_command, is_attended=row.is_attended
        )
        if self.summary.head.scripted and not row.is_scripted:
            self.summary.head = replace(self.summary.head, scripted=False)
        self.unanswered = None
        self.command = prompt.split()[0][1:] if is_command else ""
        event = Event(row.uuid, ts, command=self.command, turn=self.turn)
        if is_command:
            self.piece.uses.append(Use("skill", self.command, row.uuid, ts))
            self.unanswered = event if row.origin or row.row_source != "local" else None
        elif not row.is_scripted:
            self.history.prompts.append(event)


def _end_of_blocks(result: bytes, start: int) -> int:
    """Return where the part of a result's row ends that the model was sent."""
    end = result.find(b'"toolUseResult"', start)
    return end if end > 0 else len(result)


def _has_failed(result: bytes) -> bool:
    return _FAILED in result and b'"content":"The user ' not in result
