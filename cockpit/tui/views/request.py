"""A request, whole, and the replies that wait."""

from collections.abc import Iterator, Sequence

from rich.cells import chop_cells

from cockpit.base.files import phrases
from cockpit.base.files.paths import from_home
from cockpit.core.requests.listing import WaitingRequest
from cockpit.core.requests.queue import KeptReply
from cockpit.widgets.spans import Line, Span, paragraphs, wrap

_DIFF_ROLES = {"+": "ok", "-": "alarm", "@": "dim"}


def _exact(text: str, width: int, is_diff: bool, mark: str) -> Iterator[Line]:
    """Nothing is reflowed or styled away. The mark tells a new line from one that only wrapped."""
    for line in text.split("\n"):
        role = _DIFF_ROLES.get(line[:1], "") if is_diff else "bold"
        for index, piece in enumerate(chop_cells(line, max(2, width - 2)) or [""]):
            yield [Span("↳ " if index else mark, "dim"), Span(piece, role)]


def answers_to(request: WaitingRequest) -> list[tuple[str, str]]:
    """This gives each action that answers the request, with its words."""
    if not request.answerable:
        return [("go", "answer it there")]
    if request.asked.kind == "plan":
        return [
            ("sessions-allow", "approve"),
            ("sessions-always", "auto mode"),
            ("sessions-deny", "send back"),
        ]
    yes = "answer" if request.asked.kind == "question" else "allow"
    offers = [("sessions-allow", yes), ("sessions-deny", "deny"), ("sessions-explain", "say why")]
    return [*offers, ("sessions-always", "always")] if request.asked.rules else offers


def request_title(request: WaitingRequest) -> Line:
    verb = request.asked.verb
    return [Span(f"A subagent {verb}" if request.by_subagent else verb[0].upper() + verb[1:], "alarm")]


def request_body(request: WaitingRequest, width: int, *, is_boxed: bool = False) -> Iterator[Line]:
    asked = request.asked
    if asked.kind == "permission":
        yield from _exact(asked.text, width, asked.is_diff, "" if is_boxed else "│ ")
        if request.folder:
            yield from paragraphs(f"in {from_home(request.folder)}", width, "dim")
    elif asked.kind == "plan":
        yield from paragraphs(asked.text, width)
    for question in asked.questions:
        yield from paragraphs(question.text, width, "bold")
        for choice, note in zip(question.choices, question.notes, strict=True):
            yield from wrap([Span(f"○ {choice}"), Span(f"  {note}", "dim")], width, 2)


def request_lines(request: WaitingRequest, width: int) -> Iterator[Line]:
    yield from wrap(request_title(request), width)
    yield from request_body(request, width)


def reply_lines(replies: Sequence[KeptReply], width: int) -> Iterator[Line]:
    for reply in replies:
        standing = Span(f" ({reply.standing})", "alarm" if reply.has_failed else "dim")
        yield from wrap(
            [Span("Your reply: ", "dim"), Span(phrases.shorten(reply.text, 120)), standing], width, 2
        )
