"""The analyser reads a thread as numbered turns of the user and the assistant."""

import heapq
import re
from dataclasses import dataclass, replace
from pathlib import Path

from cockpit.agents import transcript
from cockpit.agents.claude.tail import tool_lines
from cockpit.agents.index.catalog import ask_file
from cockpit.agents.index.conversation import said_backward
from cockpit.agents.transcript import Said, ThreadSummary
from cockpit.base.files.secrets import mask

USER, ASSISTANT = "user", "assistant"
_CORRECTION = re.compile(
    r"^\W*(?:no|nope|wait|stop|wrong|actually|instead)\b"
    r"|\b(?:don't|do not|never|stop \w+ing|not what i|that's (?:wrong|not)|that is (?:wrong|not)|instead of"
    r"|i (?:already )?(?:said|told you|asked|meant)|you (?:should|shouldn't|forgot|missed|didn't|keep|were)"
    r"|why did you|incorrect|undo that|revert that)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Turn:
    """A turn is a prompt, or all that the assistant said in answer to one."""

    number: int
    who: str
    ts: float
    text: str

    @property
    def is_correction(self) -> bool:
        return self.who == USER and self.number > 1 and bool(_CORRECTION.search(self.text.replace("’", "'")))


def summary_of(path: Path) -> ThreadSummary:
    return ask_file(path, lambda _, sources: sources[0].summary)


def read_turns(path: Path, *, tools: bool = False) -> list[Turn]:
    """Read the turns, numbered from 1 alike with or without tools. A turn that was rewound leaves a gap."""
    said, rewound = ask_file(
        path,
        lambda db, sources: ([*said_backward(db, sources, rewound=True)][::-1], sources[0].history.rewound),
    )
    calls = [Said("", 0, text, line=line) for line, text in tool_lines(path)] if tools else []
    turns: list[tuple[Turn, list[str], int]] = []
    waiting: list[str] = []
    for one in heapq.merge((one for one in said if not one.is_command), calls, key=lambda one: one.line):
        is_answering = bool(turns) and turns[-1][0].who == ASSISTANT
        if not one.who:
            (turns[-1][1] if is_answering else waiting).append(one.text)
        elif one.who != transcript.USER and is_answering:
            turns[-1][1].append(one.text)
            turns[-1] = replace(turns[-1][0], ts=one.ts), *turns[-1][1:]
        else:
            who = USER if one.who == transcript.USER else ASSISTANT
            parts = [*waiting, one.text] if who == ASSISTANT else [one.text]
            waiting = []
            turns.append((Turn(len(turns) + 1, who, one.ts, ""), parts, one.turn))
    return [
        replace(turn, text=mask("\n".join(parts))) for turn, parts, place in turns if place not in rewound
    ]


def as_text(turns: list[Turn]) -> str:
    return "\n\n".join(f"[{turn.number}] {turn.who.upper()}:\n{turn.text}" for turn in turns)
