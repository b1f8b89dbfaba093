"""A request, whole, and the replies that wait."""

from collections.abc import Iterator, Sequence

from rich.cells import chop_cells

from cockpit.base.files import phrases
from cockpit.base.files.paths import from_home
from cockpit.core.requests.listing import WaitingRequest
from cockpit.core.requests.queue import KeptReply
from cockpit.widgets.spans import Line, Span, paragraphs, wrap

_DIFF_ROLES = {"+": "ok", "-": "alarm", "@": "dim"}


def _exact(text: str, width: int, is_diff: bool) -> Iterator[Line]:
    """Nothing is reflowed or styled away. The mark tells a new line from one that only wrapped."""
    for line in text.split("\n"):
        role = _DIFF_ROLES.get(line[:1], "") if is_diff else "bold"
        for index, piece in enumerate(chop_cells(line, max(2, width - 2)) or [""]):
            yield [Span("↳ " if index else "│ ", "dim"), Span(piece, role)]


def request_lines(request: WaitingRequest, width: int) -> Iterator[Line]:
    asked = request.asked
    opening = f"A subagent {asked.verb}" if request.by_subagent else asked.verb[0].upper() + asked.verb[1:]
    place = f", in {from_home(request.folder)}" * (asked.kind == "permission" and bool(request.folder))
    yield from wrap([Span(opening, "alarm"), Span(place, "dim")], width)
    if asked.kind == "permission":
        yield from _exact(asked.text, width, asked.is_diff)
    elif asked.kind == "plan":
        yield from paragraphs(asked.text, width)
    for question in asked.questions:
        yield from paragraphs(question.text, width, "bold")
        for choice, note in zip(question.choices, question.notes, strict=True):
            yield from wrap([Span(f"○ {choice}"), Span(f"  {note}", "dim")], width, 2)
    if not request.answerable:
        yield from paragraphs("Answer it in its terminal; Enter goes there.", width, "dim")


def reply_lines(replies: Sequence[KeptReply], width: int) -> Iterator[Line]:
    for reply in replies:
        standing = Span(f" ({reply.standing})", "alarm" if reply.has_failed else "dim")
        yield from wrap(
            [Span("Your reply: ", "dim"), Span(phrases.shorten(reply.text, 120)), standing], width, 2
        )
