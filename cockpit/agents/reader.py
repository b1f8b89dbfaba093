"""What every agent's reader does alike: counting turns, and knowing which of them were rewound."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from cockpit.agents.transcript import (
    QUARTER_HOUR,
    USER,
    Event,
    History,
    Piece,
    Said,
    ThreadSummary,
    Use,
    digest,
)
from cockpit.base.files.phrases import shorten, without_colours

_INJECTED = re.compile(r"<(cairn_context|calibration_profile|system-reminder)\b.*?(?:</\1>|\Z)", re.DOTALL)
_HIDDEN_NOTE = re.compile(r"^ {0,3}\[cm\]:.*\n?", re.MULTILINE)


def spoken(text: str) -> str:
    """The text without what programs put among a person's or an agent's words."""
    text = without_colours(text)
    text = _INJECTED.sub("", text) if "<" in text else text
    return (_HIDDEN_NOTE.sub("", text) if "[" in text and "[cm]" in text else text).strip()


@dataclass(slots=True, repr=False, eq=False)
class TranscriptReader:
    """A reader turns a transcript's lines into records. It is stored between readings, and then goes on.

    It is not a `Struct`, whose fields are slower to set.
    """

    summary: ThreadSummary = field(default_factory=ThreadSummary)
    history: History = field(default_factory=History)
    piece: Piece = field(default_factory=Piece)
    line: int = 0
    turn: int = 0
    follows: dict[int, int] = field(default_factory=dict)
    """The turn that came before each turn. The turns form a tree."""
    has_branched: bool = False
    answering: bool = False
    unattended: set[float] = field(default_factory=set)
    """These are the times of the prompts in the piece that a program sent."""

    def take(self, lines: Iterable[bytes]) -> None:
        """Read on. Each line is whole."""
        raise NotImplementedError

    def cut(self) -> Piece:
        piece, self.piece = self.piece, Piece()
        self._clock(piece)
        return piece

    def _clock(self, piece: Piece) -> None:
        """The agent works from a prompt or a reply until its next reply, unless that is long in coming."""
        summary = self.summary
        typed = [s.ts for s in piece.said if s.who == USER and s.ts and s.line > summary.copied_until]
        summary.typed += [ts for ts in typed if ts not in self.unattended]
        self.unattended = set()
        prompted, busy, heard_at = set(typed), summary.busy, summary.heard_at
        for ts in sorted([*typed, *[reply.ts for reply in piece.replies if not reply.copied]]):
            if ts > heard_at:
                if ts - heard_at <= QUARTER_HOUR and ts not in prompted:
                    quarter = int(ts) // QUARTER_HOUR
                    busy[quarter] = busy.get(quarter, 0) + (ts - heard_at)
                heard_at = ts
        summary.heard_at = heard_at

    def finish(self) -> None:
        """Bring the summary and the history up to the last line that was taken."""
        if not self.has_branched:
            return
        rewound, turn = set(self.follows), self.turn
        while turn in rewound:
            rewound.remove(turn)
            turn = self.follows[turn]
        self.history.rewound = rewound
        for prompt in self.history.prompts:
            prompt.failed = prompt.turn in rewound

    def hear(
        self,
        text: str,
        ts: float,
        key: str,
        after: int,
        *,
        is_command: bool = False,
        is_attended: bool = True,
    ) -> None:
        """The user's words, which open a turn `after` another."""
        if not is_attended:
            self.unattended.add(ts)
        if self.turn != self.line:
            self.has_branched |= after != self.turn
            self.follows[self.line], self.turn = after, self.line
        self.piece.said.append(Said(USER, ts, text, key or _key(ts, text), self.line, self.turn, is_command))
        if not is_command:
            self.summary.turns += 1
            self.summary.characters += len(text)
            self.answering = False

    def list_todos(self, items: object, title: str, ts: float) -> None:
        """The agent wrote its whole to-do list anew. Each item has a status, and its text under `title`."""
        if isinstance(items, list):
            left = (one for one in items if isinstance(one, dict) and one.get("status") != "completed")
            self.history.todos = [Event("", ts, shorten(str(one.get(title, "")), 200)) for one in left]

    def run(self, line: str, ts: float, command: str) -> None:
        """Note a shell command. A long one keeps only its start and its end, where its file names are."""
        line = line if len(line) < 600 else f"{line[:400]} {line[-200:]}"
        self.piece.uses.append(Use("shell", line, command, ts))

    def say(self, who: str, text: str, ts: float, key: str) -> None:
        if text := spoken(text):
            self.piece.said.append(Said(who, ts, text, key or _key(ts, text), self.line, self.turn))
            self.summary.characters += len(text)
            if not self.answering:
                self.summary.turns += 1
                self.answering = True


def _key(ts: float, text: str) -> str:
    return f"{digest(f'{ts} {text}'):x}"
