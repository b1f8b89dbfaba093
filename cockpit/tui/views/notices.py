"""The text of the help, evidence and source dialogs."""

from collections.abc import Iterator, Mapping, Sequence

from cockpit.base.files.dates import short
from cockpit.base.files.paths import relative
from cockpit.core.board.records import Board, BoardRow
from cockpit.core.board.wording import context_words, unbanked_words
from cockpit.features.catalog import ACTIONS, FIXED_KEYS
from cockpit.widgets.dialog import key_name
from cockpit.widgets.spans import Line, Span, cell, wrap

_SYMBOLS = (
    ("▲", "needs you: a permission dialog or a question"),
    ("?", "asks you: its turn seems to end in a question"),
    ("◆", "done: it finished, and you have not looked"),
    ("● ○ ·", "working, idle, closed"),
    ("↺ z ✗", "cut off, snoozed, a problem in its file"),
    ("~ !", "the window is a guess; the context is critical"),
    ("cmp gone", "in a narrow pane: just compacted; its transcript has expired"),
    ("*", "in a narrow pane: it has unbanked work"),
    ("Unbanked", "the work since its last bank, which would be lost with the thread"),
    ("Fan-out", "the subagents that it started today"),
)


def _pairs(pairs: Sequence[tuple[str, str]], width: int, left: int, role: str) -> Iterator[Line]:
    """A label that is too long for its column gets a line to itself."""
    for label, text in pairs:
        apart = len(label) >= left
        yield from [[Span(label, role)]] if apart else []
        for index, line in enumerate(wrap([Span(text)], width - left)):
            yield [cell("" if index or apart else label, left, role), *line]


def help_text(keys: Mapping[str, str], places: Sequence[str], width: int) -> Iterator[Line]:
    """This page's own keys first, and none of another page's."""
    groups: dict[str, list[tuple[str, str]]] = {}
    for action in sorted((a for a in ACTIONS if a.page in places), key=lambda action: not action.page):
        text = "Open what is selected" if action.id == "go" and "sessions" not in places else action.help
        groups.setdefault(action.group, []).append((key_name(keys[action.id]) or f":{action.id}", text))
    for title, pairs in (*groups.items(), ("Move", FIXED_KEYS), ("Symbols", _SYMBOLS)):
        yield [Span(title, "bold")]
        yield from _pairs(pairs, width, 12 if width >= 50 else 6, "key")
        yield []


def evidence(board: Board, row: BoardRow, width: int) -> Iterator[Line]:
    pairs = [("File", relative(row.session.path, board.root))] if row.session else []
    if row.thread:
        why = "it is live" if row.thread.live else "it was active last"
        pairs.append(("Thread", row.thread.id + (f", the current one because {why}" if row.session else "")))
        pairs.append(
            ("Transcript", str(row.thread.path or ("not written yet" if row.thread.live else "expired")))
        )
    for thread in reversed([thread for thread in row.threads if thread != row.thread]):
        when = f"last active {short(thread.last_active)}" if thread.path else "expired"
        pairs.append(("Also", f"{thread.id}, {'live' if thread.live else when}"))
    pairs.append(("State", f"{row.state.live}. {row.state.evidence}"))
    pairs += [("Place", row.process.place)] if row.process else []
    if row.context:
        pairs.append(("Context", f"{context_words(row.context)}, at its last reply."))
        pairs.append(("Window", f"From {row.context.basis}."))
    if row.unbanked is not None:
        since = f"after {short(row.unbanked.since)}" if row.unbanked.since else "with no bank before them"
        pairs.append(("Unbanked", f"{unbanked_words(row)}, counted in its transcripts {since}."))
        pairs.append(("Fan-out", f"{row.fanout} today, from its transcripts and the fan-out log."))
    pairs += [("Problem", problem.message) for problem in row.problems]
    return _pairs(pairs, width, 12 if width >= 50 else 2, "dim")


def source_text(lines: Sequence[str], line: int | None, width: int) -> Iterator[Line]:
    for number in range(max(1, (line or 1) - 2), len(lines) + 1):
        role = "key" if number == line else ""
        for index, wrapped in enumerate(wrap([Span(lines[number - 1], role)], width - 6)):
            yield [cell("" if index else f"{number} ", 6, "dim", right=True), *wrapped]
