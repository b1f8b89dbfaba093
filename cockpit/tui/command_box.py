"""What the Ask box offers for what has been typed so far."""

from dataclasses import dataclass

from cockpit.base.files.markdown import words
from cockpit.core.board.advice import advice
from cockpit.core.board.records import Board, BoardRow
from cockpit.core.board.wording import percent_words, state_words
from cockpit.core.sessions.records import session_id
from cockpit.features.catalog import ACTIONS, BY_ID
from cockpit.features.record import Action

_SUGGESTED = 6
_ON_A_NUMBER = ("go", "resume", "bank", "wrap-up", "cycle", "original")


def _verb(action: Action) -> str:
    """The word that the tabs and the key bar use for it. Its id is understood too."""
    return action.id if " " in action.label else action.label


@dataclass(frozen=True, slots=True)
class Offer:
    action: Action
    row: BoardRow | None
    reason: str
    complete: bool = True
    """This is false for a verb that still needs its session."""

    @property
    def command(self) -> str:
        row = self.row
        return (
            f"{_verb(self.action)} {f'{row.workspace}/{row.id or row.name}'.removeprefix('/') if row else ''}"
        )

    @property
    def text(self) -> str:
        return f"{_verb(self.action)} {self.row.label}" if self.row else _verb(self.action)


def matching_rows(board: Board, text: str, selected: BoardRow | None = None) -> list[BoardRow]:
    """A whole number, or shop/32, names a session. Anything else may start a number or a word of a name."""
    place, _, number = text.lower().rpartition("/")
    if exact := [
        r for r in board.sessions if r.id == session_id(number) and place in ("", r.workspace.lower())
    ]:
        return sorted(exact, key=lambda row: not selected or row.workspace != selected.workspace)
    wanted = words(text).split()
    found = [
        row
        for row in board.rows
        if all(any(word.startswith(part) for word in words(row.label).split()) for part in wanted)
    ]
    found = found or [row for row in board.rows if words(text) in words(row.label)]
    return sorted((row for row in found if wanted or not row.ended), key=lambda row: row.ended)


def _on(action: Action, row: BoardRow) -> Offer:
    why_not = action.why_not(row) if action.why_not else None
    return Offer(action, row, why_not or f"{state_words(row)[1]} {percent_words(row)}".strip())


def offers(board: Board, typed: str, selected: BoardRow | None) -> list[Offer]:
    if not typed.strip():
        suggested = [Offer(BY_ID[piece.action], piece.row, piece.why) for piece in advice(board)]
        if lost := sum(row.interrupted for row in board.rows):
            suggested.insert(0, Offer(BY_ID["restore"], None, f"{lost} were open when they were cut off"))
        return suggested[:_SUGGESTED] or [Offer(BY_ID["brief"], None, "nothing is urgent")]
    text = typed.lower().lstrip(" /").replace("wrap up", "wrap-up").replace("end of day", "end-of-day")
    verb, space, rest = text.partition(" ")
    actions = [a for a in ACTIONS if not a.page and (a.id.startswith(verb) or _verb(a).startswith(verb))]
    actions.sort(key=lambda action: verb not in (action.id, _verb(action)))
    if not actions:
        rows = matching_rows(board, text, selected)
        return [_on(BY_ID[name], row) for row in rows for name in _ON_A_NUMBER[: 6 if len(rows) == 1 else 1]]
    if not space:
        return [Offer(action, None, action.help, complete=action.why_not is None) for action in actions]
    action = actions[0]
    if action.why_not is None:
        return [Offer(action, None, action.help)]
    rows = matching_rows(board, rest.strip(), selected)
    if not rest.strip():
        rows.sort(key=lambda row: not selected or row.key != selected.key)
    return [_on(action, row) for row in rows]
