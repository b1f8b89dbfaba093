"""The text of the help, evidence and source dialogs."""

from collections.abc import Iterator, Mapping, Sequence

from cockpit.base.files.dates import short
from cockpit.base.files.paths import relative
from cockpit.core.board.records import Board, BoardRow
from cockpit.core.board.wording import context_words, unbanked_words
from cockpit.features.catalog import EVERYWHERE
from cockpit.features.record import Action
from cockpit.widgets.dialog import key_name
from cockpit.widgets.spans import Line, Span, cell, fit, wrap

_MOVING = (
    ("32", "that session"),
    ("↑ ↓", "move, or j k"),
    ("← →", "tab, or h l"),
    ("[ ]", "screen"),
    ("tab", "pane"),
    ("esc", "back out"),
)
_SYMBOLS = (
    "▲ needs you", "? seems to ask", "◆ done", "● working", "○ idle", "· closed", "↺ cut off", "z snoozed",
    "* unbanked", "! nearly full", "~ a guess",
)  # fmt: skip
_COLUMN = 19


def _pairs(pairs: Sequence[tuple[str, str]], width: int, left: int, role: str) -> Iterator[Line]:
    """A label that is too long for its column gets a line to itself."""
    for label, text in pairs:
        apart = len(label) >= left
        yield from [[Span(label, role)]] if apart else []
        for index, line in enumerate(wrap([Span(text)], width - left)):
            yield [cell("" if index or apart else label, left, role), *line]


def help_text(
    keyed: Mapping[str, Action], labels: Mapping[str, str], palette: str, width: int
) -> Iterator[Line]:
    """This lists the keys that work on the page, in as many columns as there is room for."""
    groups: dict[str, list[tuple[str, str]]] = {"This screen": []}
    for key, action in keyed.items():
        group = "Every screen" if action.id in EVERYWHERE else "This screen"
        groups.setdefault(group, []).append((key_name(key), labels.get(action.id, action.label)))
    columns = max(2, width // _COLUMN)
    size = width // columns
    cells: list[Line] = []
    for title, pairs in (*groups.items(), ("Move", _MOVING)):
        if pairs:
            cells.append([cell(title, size, "bold")])
            cells += [fit([Span(f"{key:<3} ", "key"), Span(label)], size) for key, label in pairs]
    rows = -(-len(cells) // columns)
    for row in range(rows):
        yield [span for one in cells[row::rows] for span in one]
    symbols = "  ".join(symbol.replace(" ", "\xa0") for symbol in _SYMBOLS)
    yield from wrap([Span(f"{symbols}  "), Span(f"{palette} explains every action.", "dim")], width)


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
