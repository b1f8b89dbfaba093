"""The one pass over a Codex rollout."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from msgspec.structs import astuple, replace

from cockpit.agents.codex.markers import read_opening, users_words
from cockpit.agents.codex.rows import Counts, Payload, RolloutLine, decode
from cockpit.agents.reader import TranscriptReader, spoken
from cockpit.agents.transcript import Event, Head, Reply, digest
from cockpit.base.files.phrases import shorten

_NAME = "Codex"


@dataclass(slots=True, repr=False, eq=False)
class CodexReader(TranscriptReader):
    thread: str = ""
    cwd: str = ""
    model: str = ""
    is_subagent: bool = False
    is_fork: bool = False
    is_legacy: bool = True
    own_from: int = 0
    """A subagent's file opens with lines that it was handed."""
    turn_id: str = ""
    command: str = ""
    totals: Counts | None = None
    has_records: bool = False
    """Whether each reply has a line of its own. Without, there are only running totals."""

    def take(self, lines: Iterable[bytes]) -> None:
        for self.line, text in enumerate(lines, self.line + 1):  # noqa: B020
            line = None if text.find(b'_call_output"', 0, 160) > 0 else decode(text)
            if line and line.type == "session_meta":
                self._begin(line)
            elif line:
                self._follow(line, line.payload)

    def _begin(self, line: RolloutLine) -> None:
        meta = line.payload
        if not self.thread:
            self.thread, self.cwd, self.is_subagent = meta.id or "", meta.cwd, bool(meta.parent)
            self.is_fork, self.is_legacy = bool(meta.forked_from_id), meta.history_mode != "paginated"
            self.own_from = meta.subagent_history_start_ordinal or 0
            self.summary.head = Head(meta.cwd, line.ts, "", meta.is_scripted)

    def _is_inherited(self, line: RolloutLine) -> bool:
        """Whether the line was copied from a parent, where it already counts. An id of version 7 starts with
        its time.
        """
        turn = self.turn_id
        is_older = turn[14:15] == self.thread[14:15] == "7" and turn[:13] < self.thread[:13]
        is_handed = line.ordinal is not None and line.ordinal < self.own_from
        return is_handed or (self.is_fork and is_older) or turn.startswith("external-import-turn-")

    def _follow(self, line: RolloutLine, said: Payload) -> None:
        self.turn_id, before = said.turn_id or self.turn_id, self.totals
        if said.info:
            self.totals = said.info.total_token_usage
        if self._is_inherited(line):
            return
        if line.type == "turn_context":
            self.cwd, self.model = said.cwd or self.cwd, said.model or self.model
        elif line.type == "compacted":
            self.history.compactions.append(line.ts)
        elif line.type == "token_usage_record" and said.usage:
            self.has_records = True
            self._count(said.response_id or f"{self.thread} {self.line}", line.ts, said.usage, said.usage)
        elif said.info and not self.has_records and self.totals != before:
            # A fork inherits its parent's totals, and an overflow resets them.
            now, last = said.info.total_token_usage, said.info.last_token_usage
            gained = [new - old for new, old in zip(astuple(now), astuple(before or now), strict=True)]
            counts = Counts(*gained) if before and min(gained) >= 0 else last
            self._count(f"{self.turn_id or line.timestamp} {now}", line.ts, counts, last)
        elif said.type == "thread_rolled_back":
            for _ in range(min(said.num_turns, len(self.follows))):
                self.turn, self.has_branched = self.follows.get(self.turn, 0), True
        elif line.type in ("event_msg", "response_item"):
            self._event(line, said)

    def _count(self, key: str, ts: float, counts: Counts, last: Counts) -> None:
        read, written = counts.cached_input_tokens, counts.cache_write_input_tokens
        fresh, size = (
            max(0, counts.input_tokens - read - written),
            0 if self.is_subagent else last.total_tokens,
        )
        if counts.input_tokens or counts.output_tokens:
            self.piece.replies.append(
                Reply(digest(key), ts, fresh, counts.output_tokens, written, read, size, model=self.model)
            )

    def _event(self, line: RolloutLine, said: Payload) -> None:
        item, ts = said.item or said, line.ts
        key = said.call_id or item.id or f"{self.turn_id} {line.timestamp}"
        if said.type != "thread_settings_applied":
            self.summary.last_active = max(self.summary.last_active, ts)
        if said.typed and not self.is_subagent:
            self._prompt(said.typed, ts, item.id or "")
        elif said.answer and not self.is_subagent:
            self.say(_NAME, said.answer, ts, item.id or "")
        elif said.name == "update_plan":
            self.list_todos(said.given.get("plan"), "step", ts)
        elif item.type in ("patch_apply_end", "FileChange"):
            self.history.edits[-50:] = [e for e in self.history.edits[-50:] if not e.id.startswith(f"{key} ")]
            self._edit(said.changed, key, ts)
        elif said.item or self.is_legacy:
            self._edit(said.patched if self.is_legacy else [], key, ts)
            if said.shell_line:
                self.run(said.shell_line, (said.started_at_ms or 0) / 1000 or ts, self.command)
                if item.status == "failed":
                    self.piece.uses.append(replace(self.piece.uses[-1], kind="failed"))
            elif item.starts_subagent and all(call.id != key for call in self.history.calls[-50:]):
                subject = shorten(item.prompt or str(said.given.get("message", "")), 200)
                self.history.calls.append(Event(key, ts, subject, self.command, "Agent"))

    def _edit(self, paths: list[str], key: str, ts: float) -> None:
        whole = (os.path.join(self.cwd, path.strip()) for path in paths)
        self.history.edits += [Event(f"{key} {path}", ts, path, self.command) for path in whole]

    def _prompt(self, text: str, ts: float, key: str) -> None:
        own = users_words(text)
        command, text = "" if own else read_opening(text)[0], own or text
        self.command = command.partition(" ")[0][1:]
        is_scheduled = text.lstrip().startswith("<heartbeat>")
        words, is_command = command or spoken(text) or text, bool(command) or is_scheduled
        self.hear(words, ts, key, self.turn, is_command=is_command, is_attended=not is_scheduled)
        if not (is_command or self.summary.head.scripted):
            self.history.prompts.append(Event(self.piece.said[-1].id, ts, turn=self.turn))
