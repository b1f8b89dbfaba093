"""What to do next, most urgent first. The alert strip, the Ask box and the brief all draw on this."""

from collections.abc import Iterator

from msgspec import Struct

from cockpit.base.files import phrases
from cockpit.core.board.records import Board, BoardRow
from cockpit.core.board.wording import context_words, percent_words, unbanked_words

URGENT = ("needs-you", "critical", "error", "undelivered", "expiring", "warn", "fan-out")
KINDS = (*URGENT, "finished", "asks", "stranded", "unfiled")


class Advice(Struct, frozen=True):
    kind: str
    row: BoardRow
    action: str
    headline: str
    """The words that follow the row's label, such as "is at 86%: cycle it"."""
    reason: str
    weight: float = 0

    @property
    def why(self) -> str:
        """The headline and the reason as one phrase, for a place that names the action itself."""
        opening = self.headline.partition(": ")[0]
        return opening if self.reason == self.headline else f"{opening}; {self.reason}"

    @property
    def text(self) -> str:
        return f"{self.row.label} {self.headline}"


def _for_row(board: Board, row: BoardRow) -> Iterator[Advice]:
    state, work = row.state, unbanked_words(row)
    if request := row.request:
        waited = board.now - request.since
        headline = f"{phrases.shorten(request.headline, 160)} ({phrases.span(waited)})"
        yield Advice("needs-you", row, "go", headline, headline, waited)
    elif state.live == "needs-you":
        waited = board.now - (state.since or board.now)
        age = f" ({phrases.span(waited)})" if state.since else ""
        yield Advice("needs-you", row, "go", state.reason + age, state.reason + age, waited)
    elif row.fork_process and row.fork_process.needs_user:
        yield Advice(
            "needs-you", row, "go", f"has a {row.fork} fork that waits for you", "answer it to go on"
        )
    elif row.error and state.live == "idle":
        yield Advice("error", row, "go", "stopped on an API error", row.error)
    elif row.asks:
        headline, ago = f"asks: {phrases.shorten(row.question, 160)}", board.now - row.last_active
        yield Advice(
            "finished" if row.unread else "asks", row, "go", headline, "a guess from its last words", ago
        )
    elif row.unread:
        ago = board.now - row.last_active
        yield Advice(
            "finished",
            row,
            "go",
            f"finished {phrases.span(ago)} ago",
            row.line or "its answer is unread",
            ago,
        )
    for reply in [reply for reply in row.replies if reply.has_failed][:1]:
        yield Advice("undelivered", row, "go", "did not get your reply", reply.why)

    is_open = state.live != "closed"
    if row.context and row.level != "ok" and is_open and row.unbanked is not None and not row.fork:
        # A bank alone would leave the context as full as it is.
        action, verb = ("cycle", "cycle it") if row.session else ("file", "file it")
        reason = f"{context_words(row.context)}; {f'{work} unbanked' if row.unbanked else 'all banked'}"
        yield Advice(
            row.level, row, action, f"is at {percent_words(row)}: {verb}", reason, row.context.percent or 0
        )
    # A session's fan-out is the supervisor's finding, which knows of a raised budget and can be dismissed.
    if not row.session and (row.fanout or 0) > board.budget > 0:
        headline = f"started {row.fanout} subagents today"
        yield Advice("fan-out", row, "go", headline, f"the budget is {board.budget}", row.fanout or 0)
    if row.session and row.unbanked and not is_open and not row.ended and not row.fork:
        left = row.last_active + board.retention - board.now
        if board.expires_soon(row):
            headline = (
                f"may lose its transcript in {phrases.span(left)}" if left > 0 else "may lose its transcript"
            )
            yield Advice("expiring", row, "bank", f"{headline}: bank it", f"{work} unbanked", -left)
        else:
            reason = "resuming picks that work up"
            yield Advice(
                "stranded", row, "resume", f"closed with {work} unbanked", reason, row.unbanked.prompts
            )
    if not row.session and row.process:
        yield Advice("unfiled", row, "file", "belongs to no session", "only a session can be banked")


def advice(board: Board) -> list[Advice]:
    found = [piece for row in board.rows for piece in _for_row(board, row)]
    return sorted(found, key=lambda piece: (KINDS.index(piece.kind), -piece.weight))
