"""The daily brief ranks the board into five questions, with no model involved."""

import contextlib
import textwrap
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from msgspec import Struct
from msgspec.structs import replace

from cockpit.base.files import phrases, state_file
from cockpit.base.files.dates import DAY, iso, local_day, short
from cockpit.base.files.errors import FileError
from cockpit.base.files.paths import relative
from cockpit.base.files.state_records import Time
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.actions.findings import Finding
from cockpit.core.board.advice import advice
from cockpit.core.board.builder import BoardBuilder
from cockpit.core.board.records import Board, BoardRow
from cockpit.core.board.wording import SHORT_WORDS, percent_words, state_words, unbanked_amount
from cockpit.core.triage.records import AgedItem
from cockpit.features.findings import read_findings

# Opening the brief again this soon is the same sitting, and must not empty "what moved".
_SAME_READING = 3600
SHOWN = 5


class BriefLine(Struct, frozen=True):
    session: str
    text: str
    note: str
    path: Path | None
    line: int | None = None
    row: str | None = None
    """The key of the row to open, when the source is a session rather than a line of a file."""
    urgent: bool = False
    finding: Finding | None = None
    pending: AgedItem | None = None
    workspace: str = ""

    @property
    def owner(self) -> str:
        return "/".join(filter(None, (self.workspace, self.session)))


class BriefPart(Struct, frozen=True):
    id: str
    title: str
    lines: tuple[BriefLine, ...]
    empty: str


class Brief(NamedTuple):
    board: Board
    since: float
    parts: list[BriefPart]


class _Sittings(TypedDict, total=False):
    read: Time
    since: Time


def _since(state: _Sittings, now: float) -> float:
    if now - state.get("read", 0) > _SAME_READING:
        return state.get("read", now - DAY)
    return state.get("since", now - DAY)


def begin_sitting(workspace: Workspace, now: float) -> float:
    """Record that the brief is being read, and return the time of the reading before this one."""
    with contextlib.suppress(FileError):
        with state_file.edit(workspace.state / "brief.json", _Sittings) as state:
            state["since"], state["read"] = _since(state, now), now
        return state["since"]
    return now - DAY


def last_reading(workspace: Workspace, now: float) -> float:
    """This gives what `begin_sitting` would, and records nothing."""
    return _since(state_file.load(workspace.state / "brief.json", _Sittings), now)


def _about(row: BoardRow, text: str, note: str, urgent: bool = False) -> BriefLine:
    path = row.session.path if row.session else None
    return BriefLine(row.id, f"{row.name} {text}", note, path, row=row.key, urgent=urgent)


def _item(pending: AgedItem) -> BriefLine:
    item = pending.item
    days = pending.waited_days if item.waits_on_user else pending.age_days
    note = "" if days is None else phrases.count(days, "day")
    return BriefLine(item.session or "", item.title, note, item.path, item.line, pending=pending)


def _moved(board: Board, since: float) -> list[BriefLine]:
    lines: dict[str, BriefLine] = {}
    recent = [b for b in board.banks if b.ts > since or (not b.timed and local_day(b.ts) >= local_day(since))]
    for bank in recent:
        more = sum(other.session == bank.session for other in recent) - 1
        note = short(bank.ts, board.now, timed=bank.timed)
        if more:
            note += f", and {phrases.count(more, 'earlier bank')}"
        lines.setdefault(bank.session, BriefLine(bank.session, bank.summary, note, bank.path, bank.line))
    for row in sorted(board.sessions, key=lambda row: -row.last_active):
        if row.last_active > since and row.unbanked:
            lines.setdefault(
                row.id, _about(row, "has new work, not banked yet", short(row.last_active, board.now))
            )
    return list(lines.values())


def _quiet(board: Board, days: int) -> list[BriefLine]:
    found = []
    for row in board.sessions:
        if row.session and not row.ended and not row.process and not row.session.is_parked(board.now):
            bank = row.session.last_bank
            dates = (row.session.last_updated, row.session.started, bank.when if bank else None)
            last = max(row.last_active, *(when.ts if when else 0 for when in dates)) or row.session.modified
            if last and board.now - last > days * DAY:
                silence = phrases.count(int((board.now - last) // DAY), "day")
                found.append((last, _about(row, "has gone quiet", silence)))
    return [line for _, line in sorted(found, key=lambda pair: pair[0])]


def finding_line(board: Board, finding: Finding) -> BriefLine:
    row = board.row(finding.sessions[0]) if finding.sessions else None
    is_urgent = finding.level == "fail"
    if row and row.session:
        text = finding.message.removeprefix(f"{row.id} ")
        return BriefLine(
            row.id, text, "", finding.path or row.session.path, finding.line, row.key, is_urgent, finding
        )
    return BriefLine(
        "", finding.message, finding.advice, finding.path, finding.line, None, is_urgent, finding
    )


def build_brief(board: Board, found: Sequence[Finding], since: float, quiet_days: int) -> list[BriefPart]:
    needs: list[BriefLine] = []
    risks: list[BriefLine] = []
    for piece in advice(board):
        if piece.kind != "unfiled":
            note = "" if piece.reason == piece.headline else piece.reason
            line = _about(piece.row, piece.headline, note, piece.kind in ("needs-you", "critical"))
            if piece.action == "go" and piece.kind != "fan-out":
                needs.append(line)
            else:
                risks.append(line)
    risks += [finding_line(board, finding) for finding in found]
    risks.sort(key=lambda line: not line.urgent)
    for problem in board.problems:
        text = f"{relative(problem.path, board.root)}: {problem.message}"
        risks.append(BriefLine("", text, "", problem.path, problem.line))
    items = board.open_items
    gated = [pending for pending in items if "gated" in pending.flags]
    if late := sorted((p for p in gated if "escalate" in p.flags), key=lambda p: -p.waited_days):
        # One line, so that the threads that wait this minute stay in sight.
        note = f"overdue: it has waited {_item(late[0]).note}"
        if len(late) > 1:
            note += f"; {len(late) - 1} more overdue"
        needs.insert(0, replace(_item(late[0]), note=note, urgent=True))
    waiting = [_item(pending) for pending in gated]
    stale = [
        _item(pending) for pending in items if "stale" in pending.flags and not pending.item.waits_on_user
    ]
    return [
        BriefPart("needs_you", "Who needs me", tuple(needs), "Nobody."),
        BriefPart("at_risk", "What is at risk", tuple(risks), "Nothing."),
        BriefPart("moved", f"What moved since {short(since)}", tuple(_moved(board, since)), "Nothing."),
        BriefPart("waits_on_you", "What is waiting on me", tuple(waiting), "Nothing."),
        BriefPart("stale", "What went stale", (*_quiet(board, quiet_days), *stale), "Nothing."),
    ]


def joined_brief(briefs: Mapping[str, Sequence[BriefPart]]) -> list[BriefPart]:
    """This makes one brief of those of several workspaces, which are given by name.

    The workspaces take turns in each part, so that cutting a part short does not hide a whole client.
    """
    parts = []
    for alike in zip(*briefs.values(), strict=True):
        ranked = [
            ((not line.urgent, place), replace(line, workspace=name))
            for name, part in zip(briefs, alike, strict=True)
            for place, line in enumerate(part.lines)
        ]
        if alike[1:]:
            ranked.sort(key=lambda pair: pair[0])
        parts.append(replace(alike[0], lines=tuple(line for _, line in ranked)))
    return parts


def read_brief(workspace: Workspace, *, sitting: bool = False) -> Brief:
    """The brief covers the last day, or with `sitting`, the time since the user last read it."""
    builder = BoardBuilder(workspace, time.time)
    board = builder.build()
    since = begin_sitting(workspace, board.now) if sitting else board.now - DAY
    parts = build_brief(board, read_findings(builder.survey), since, workspace.config.quiet_days)
    return Brief(board, since, parts)


def _markdown_line(board: Board, line: BriefLine) -> str:
    text = f"- **{line.session}** {line.text}" if line.session else f"- {line.text}"
    if line.note:
        text += f" — {line.note}"
    if line.path:
        number = f":{line.line}" if line.line else ""
        text += f" (`{relative(line.path, board.root)}{number}`)"
    return text


def brief_markdown(board: Board, parts: list[BriefPart]) -> str:
    text = [f"# Brief for {local_day(board.now)}"]
    for part in parts:
        text += ["", f"## {part.title}", ""]
        text += [_markdown_line(board, line) for line in part.lines[: SHOWN * 2]]
        if more := len(part.lines[SHOWN * 2 :]):
            text.append(f"- and {more} more")
        if not part.lines:
            text.append(part.empty)
    return "\n".join(text)


def brief_json(board: Board, since: float, parts: list[BriefPart]) -> dict[str, Any]:
    def line_json(line: BriefLine) -> dict[str, Any]:
        path = relative(line.path, board.root) if line.path else None
        return {
            "session": line.session or None,
            "text": line.text,
            "note": line.note,
            "path": path,
            "line": line.line,
        }

    return {"since": iso(since), **{part.id: [line_json(line) for line in part.lines] for part in parts}}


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
