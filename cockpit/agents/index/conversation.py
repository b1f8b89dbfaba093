"""What was said in a thread: the one answer that every report gives."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from cockpit.agents.index.database import Database
from cockpit.agents.index.sources import IndexedFile, pieces
from cockpit.agents.transcript import USER, Said, Use


def said_backward(
    database: Database, sources: Sequence[IndexedFile], *, rewound: bool = False
) -> Iterator[Said]:
    """What was said, last first. A thread has several files after its folder was copied, each repeating the
    last.
    """
    seen: set[str] = set()
    for source in sorted(
        (s for s in sources if s.is_main), key=lambda s: (-s.summary.last_active, s.is_kept)
    ):
        earlier, left_out = seen.copy(), source.history.rewound
        for number in reversed(range(source.pieces)):
            for said in reversed(next(pieces(database, source, "said", number, number + 1)).said):
                seen.add(said.id)
                if said.id not in earlier and (rewound or said.turn not in left_out):
                    yield said


def exchanges(backward: Iterator[Said], since: float, prompts: int) -> list[Said]:
    """The last `prompts` prompts after `since`, each with the final words of its answer; oldest first."""
    found: list[Said] = []
    for said in backward:
        if 0 < said.ts <= since or not prompts:
            break
        is_answered = bool(found) and found[-1].who != USER
        if said.who != USER and not is_answered:
            found.append(said)
        elif said.who == USER and (is_answered or not said.is_command):
            found.append(said)
            prompts -= 1
    return found[::-1]


def said_since(database: Database, sources: Sequence[IndexedFile], since: float) -> list[Said]:
    """Return all that was said after `since`, oldest first."""
    later = itertools.takewhile(lambda said: not 0 < said.ts <= since, said_backward(database, sources))
    return list(later)[::-1]


def commands_since(database: Database, sources: Iterable[IndexedFile], since: float) -> list[Use]:
    """What was run in a shell, subagents included; oldest first."""
    found: list[Use] = []
    for source in (source for source in sources if source.summary.last_active > since):
        for number in reversed(range(source.pieces)):
            uses = next(pieces(database, source, "uses", number, number + 1)).uses
            found += [use for use in uses if use.kind == "shell" and use.ts > since]
            if uses and uses[0].ts <= since:
                break
    return sorted(found, key=lambda use: use.ts)
