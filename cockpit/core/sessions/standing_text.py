"""What stands in a session, as a model is told it within a budget."""

import itertools
from collections import Counter
from collections.abc import Sequence

from cockpit.base.files import phrases
from cockpit.base.search.words import query_words
from cockpit.core.sessions.entry_parts import DECISION, FAILED, GOAL, INSTRUCTION, LOOP
from cockpit.core.sessions.pointer import last_full_entry
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.relevance import closest_entries, is_lasting, relevance
from cockpit.core.sessions.standing import KINDS, StandingLine, what_stands
from cockpit.core.sessions.standing_section import NOTE, TASK

Chosen = list[tuple[StandingLine, str]]
"""Lines in the order in which they matter, each with as much of its text as there is room for."""

_TITLES = {
    TASK: "The user's task for this thread:",
    GOAL: "The goal:",
    INSTRUCTION: "The user's standing instructions. Follow them wherever they apply; a later one wins:",
    LOOP: "Open loops:",
    DECISION: "Decisions that hold:",
    FAILED: "Tried, and failed:",
    NOTE: "From the user's own sections of the session file:",
}
_NOUNS = {INSTRUCTION: "instruction", LOOP: "open loop", FAILED: "failed attempt"}
_USERS = (TASK, INSTRUCTION)
"""The kinds of line that are the user's words, and so are not marked as quotation."""
_ID = len("[1234567] ")
_LONGEST = 1500
_LOOP_LENGTHS = (_LONGEST, 200, 140, 100, 80, 60)
_TELLING = 10
"""Lines whose relevance differs by less than this are equally close."""
_RECENT = 5
"""The instructions of so many banks have a share of their own."""
_MOST_WISHES = 500
"""No budget holds more instructions than this."""
_FOR_BANKING = 20_000
_CROWDED = 11_000


def _cut(line: StandingLine, length: int) -> str:
    text = f"{line.source}: {line.text}" if line.kind == NOTE else line.text
    return text if len(text) <= length or line.kind == TASK else f"{text[: length - 1].rstrip()}…"


def _size(line: StandingLine, text: str) -> int:
    """The characters that a line takes in a list, with its marks."""
    return len(text) + len("- \n" if line.kind in _USERS else "> - \n") * (1 + text.count("\n"))


def _frame(session: Session, lines: Sequence[StandingLine]) -> int:
    """The most that the titles and the count of what is left out can take."""
    titles = sum(len(_TITLES[kind]) + 1 for kind in {line.kind for line in lines})
    return titles + len(_left_out(session, lines, len(lines)))


class _Packing:
    def __init__(self, room: int, id_size: int) -> None:
        self.room, self._id_size = room, id_size
        self.chosen: dict[str, tuple[StandingLine, str]] = {}

    def cost(self, lines: Sequence[StandingLine], length: int = _LONGEST) -> int:
        return sum(
            _size(line, _cut(line, length)) + self._id_size for line in lines if line.id not in self.chosen
        )

    def take(self, lines: Sequence[StandingLine], share: float = 1, length: int = _LONGEST) -> None:
        """Take those that fit in that share of the room that is left."""
        floor = self.room * (1 - share)
        for line in lines:
            if line.id not in self.chosen and self.room - (cost := self.cost([line], length)) >= floor:
                self.chosen[line.id], self.room = (line, _cut(line, length)), self.room - cost


def _after_corrections(wanted: Sequence[StandingLine], newest: Sequence[StandingLine]) -> list[StandingLine]:
    """Each instruction follows the later ones that repeat most of its words, since those may overrule it."""
    words = {line.id: set(query_words(line.text)) for line in newest}
    ordered: dict[str, StandingLine] = {}
    for line in wanted[:_MOST_WISHES]:
        for later in newest:
            if later is line or 2 * len(words[line.id] & words[later.id]) > len(words[line.id]):
                ordered.setdefault(later.id, later)
            if later is line:
                break
    return list(ordered.values())


def choose(
    session: Session, lines: Sequence[StandingLine], room: int, about: str, *, with_ids: bool = False
) -> Chosen:
    """The lines that fit in `room` characters. `about` says what the thread will work on.

    The task and the goal come first. The user's own lines, the last bank's and those of the banks closest
    to `about` each get a share. Then come the other loops, shortened if need be, and the other
    instructions: the recent ones, and then rules before requests. A rule does not age, so the shorter
    goes first and not the newer. The rest come last.
    """
    packing = _Packing(room - _frame(session, lines), _ID if with_ids else 0)
    newest = [line for kind in KINDS for line in reversed(lines) if line.kind == kind]
    if packing.cost(newest) <= packing.room:
        packing.take(newest)
        return list(packing.chosen.values())
    scores = relevance([line.text for line in lines], about)
    closeness = {line.id: score // _TELLING for line, score in zip(lines, scores, strict=True)}
    ranked = sorted(newest, key=lambda line: -closeness[line.id])
    own = [line for line in newest if line.bank and line.session is session]
    closest = [
        line
        for entry in closest_entries(session.banks, about)
        for line in own
        if session.banks[line.bank - 1] is entry
    ]
    last = last_full_entry(session)
    latest = [line for line in own if session.banks[line.bank - 1] is last]
    recent = [line for line in own if line.bank > len(session.banks) - _RECENT]
    has_task = about != session.pointer
    loops, wishes = ([line for line in ranked if line.kind == kind] for kind in (LOOP, INSTRUCTION))

    packing.take([line for line in newest if line.kind == TASK])
    packing.take([line for line in newest if line.kind == GOAL], 0.2)
    packing.take([line for line in newest if not line.bank and line.kind != NOTE], 0.4)
    packing.take(latest, 0.5)
    packing.take(closest, 0.35 if has_task else 0.1)
    # Loops are shortened before any instruction is dropped. An instruction that is cut could mislead.
    spare = packing.room - packing.cost(wishes)
    length = next((n for n in _LOOP_LENGTHS if packing.cost(loops, n) <= spare), _LOOP_LENGTHS[-1])
    packing.take(loops, max(0.75, spare / max(1, packing.room)), length)
    packing.take([line for line in recent if line.kind == INSTRUCTION], 0.3)
    wishes.sort(key=lambda line: (not is_lasting(line.text), -closeness[line.id], len(line.text)))
    packing.take(_after_corrections(wishes, [line for line in newest if line.kind == INSTRUCTION]))
    packing.take([line for line in ranked if line.kind == NOTE], 0.3)
    packing.take(ranked)
    return list(packing.chosen.values())


def first_of(session: Session, lines: Sequence[StandingLine], chosen: Chosen, room: int) -> Chosen:
    """The first lines of each kind, as many as fit in a smaller room. Instructions and loops get the most."""
    counts, turns = Counter[str](), {}
    for line, _ in chosen:
        turns[line.id] = counts[line.kind] * (1 if line.kind in (INSTRUCTION, LOOP) else 4)
        counts[line.kind] += 1
    ordered = sorted(chosen, key=lambda pair: turns[pair[0].id])
    sizes = itertools.accumulate(_size(line, text) for line, text in ordered)
    room -= _frame(session, lines)
    return [pair for pair, size in zip(ordered, sizes, strict=True) if size <= room]


def _left_out(session: Session, missing: Sequence[StandingLine], shortened: int) -> str:
    kinds = Counter(line.kind for line in missing)
    counts = [phrases.count(number, _NOUNS.get(kind, kind)) for kind, number in kinds.items()]
    if shortened:
        counts.append(f"the end of {phrases.count(shortened, 'line')}")
    if not counts:
        return ""
    command = f"cockpit standing list {session.id}"
    return f"Not shown here: {', '.join(counts)}. `{command}` prints all, and `{command} WORD` some."


def standing_text(
    session: Session, lines: Sequence[StandingLine], chosen: Chosen, *, with_ids: bool = False
) -> str:
    """The user's words stand as they are, and all else is marked as quotation."""
    texts, parts = {line.id: text for line, text in chosen}, []
    for kind, group in itertools.groupby((x for x in lines if x.id in texts), key=lambda line: line.kind):
        named = (f"[{line.id}] {texts[line.id]}" if with_ids else texts[line.id] for line in group)
        listed = "\n".join("- " + text.replace("\n", "\n  ") for text in named)
        parts += [
            _TITLES[kind],
            phrases.clean(listed) if kind in _USERS else phrases.quotation(listed, len(listed)),
        ]
    missing = [line for line in lines if line.id not in texts]
    shortened = sum(not text.endswith(line.text) for line, text in chosen)
    return "\n".join([*parts, _left_out(session, missing, shortened)]).rstrip()


def about(session: Session, lines: Sequence[StandingLine]) -> str:
    """What the next thread will work on: the user's task, or else the resume pointer."""
    return next((line.text for line in lines if line.kind == TASK), session.pointer)


def told_within(session: Session, lines: Sequence[StandingLine], room: int) -> str:
    return standing_text(session, lines, choose(session, lines, room, about(session, lines)))


def for_banking(session: Session, sessions: Sequence[Session]) -> str:
    """What the thread that banks is shown, with the ids by which it can settle lines."""
    lines = what_stands(session, sessions)
    if not lines:
        return "What stands: nothing yet."
    chosen = choose(session, lines, _FOR_BANKING, about(session, lines), with_ids=True)
    parts = ["What stands:", standing_text(session, lines, chosen, with_ids=True)]
    if sum(len(line.text) for line in lines) > _CROWDED:
        parts.append(
            "This is more than a fresh thread can be given. Besides what is over, settle the lines that "
            "say the same thing, and write one line in their place."
        )
    return "\n".join(parts)
