"""This module prints the board and the brief in 40 columns, for a thread that is read on a phone."""

import textwrap

from cockpit.base.files import phrases
from cockpit.core.board.records import Board
from cockpit.core.board.wording import SHORT_WORDS, percent_words, state_words, unbanked_amount
from cockpit.features.brief.daily import BriefPart

WIDTH = 40
_LINES = 3


def narrow_board(board: Board, brief: list[BriefPart]) -> str:
    lines = [f"{'#':>3} {'Session':<16} {'State':<11} Context"]
    for row in board.rows:
        if not row.ended and (row.session or row.process):
            context = SHORT_WORDS.get(percent_words(row), percent_words(row))
            state = " ".join(state_words(row))
            lines.append(f"{row.id or '–':>3} {phrases.fit(row.name, 16)} {state:<11} {context:>7}")
            if row.unbanked:
                lines.append(f"    Unbanked {unbanked_amount(row)}")
    for part in brief:
        if part.lines:
            lines += ["", part.title]
        for line in part.lines[:_LINES]:
            text = phrases.shorten(f"{line.session} {line.text}", 110)
            width = WIDTH if phrases.cells(text) == len(text) else WIDTH // 2
            lines += textwrap.wrap(text, width, initial_indent="- ", subsequent_indent="  ")
        if len(part.lines) > _LINES:
            lines.append(f"- and {len(part.lines) - _LINES} more")
    return "\n".join(phrases.fit(line, WIDTH).rstrip() for line in lines)
