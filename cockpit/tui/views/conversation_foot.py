"""What stands under a conversation's last words: the request, the replies that wait, and any warning."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

from cockpit.base.files import phrases
from cockpit.base.files.paths import relative
from cockpit.core.board.records import Board, BoardRow
from cockpit.core.board.wording import context_words
from cockpit.core.requests.listing import WaitingRequest
from cockpit.tui.views.conversation import boxed
from cockpit.tui.views.request import answers_to, reply_lines, request_body, request_title
from cockpit.tui.views.sessions import LEVEL_ROLES
from cockpit.widgets.dialog import key_name
from cockpit.widgets.spans import Line, Span, paragraphs, width_of, wrap

_STARTING = "Starting. If this lasts, it is asking something in its terminal."


def _offers(offers: Sequence[tuple[str, str]], keys: Mapping[str, str], width: int) -> Line:
    """Each offer is an action with its label. Those that do not fit are left to the key bar."""
    line: list[Span] = []
    for action, label in offers:
        key = Span(key_name(keys[action]) or f":{action}", "key", action)
        offer = [Span(" · " if line else "", "dim"), key, Span(f" {label}", "", action)]
        if not line or width_of([*line, *offer]) <= width:
            line += offer
    return line


def _most_lines(height: int) -> int:
    """A request leaves room for the words that led to it."""
    return max(2, height * 2 // 3 - 2)


def _body(request: WaitingRequest, width: int, height: int) -> list[Line]:
    """This has one line too many if the request is too long for its box."""
    lines = request_body(request, width - 4, is_boxed=True)
    return list(itertools.islice(lines, _most_lines(height) + 1))


def shows_whole(request: WaitingRequest, width: int, height: int) -> bool:
    return len(_body(request, width, height)) <= _most_lines(height)


def request_box(
    row: BoardRow,
    keys: Mapping[str, str],
    width: int,
    height: int,
    screen: Sequence[str],
    *,
    can_install: bool,
) -> list[Line]:
    """`screen` is the end of the thread's terminal, for a dialog of which Cockpit knows nothing else."""
    request, most = row.request, _most_lines(height)
    title: Line = [Span("Its terminal shows" if screen else "Needs you", "alarm")]
    offers = [("go", "answer it there")]
    if request:
        title, lines, offers = request_title(request), _body(request, width, height), answers_to(request)
        if len(lines) > most:
            more = f"… {key_name(keys['sessions-allow'])} shows it all first" if request.answerable else "…"
            lines[most - 1 :] = [[Span(more, "warn", offers[0][0])]]
    elif screen:
        lines = [line for text in screen for line in wrap([Span(text)], width - 4, 2)][
            -max(most, height - 3) :
        ]
    elif row.state.live == "needs-you":
        lines = list(paragraphs(f"It {row.state.reason}.", width - 4))
    else:
        return []
    if can_install:
        offers.append(("sessions-allow", "install hooks"))
    return list(boxed(title, lines, _offers(offers, keys, width - 6), width, "removed"))


def _with_key(words: Span, action: str, label: str, keys: Mapping[str, str], width: int) -> Iterator[Line]:
    return wrap([words, Span(" "), *_offers([(action, label)], keys, width)], width, 2)


def remarks(board: Board, row: BoardRow, keys: Mapping[str, str], width: int) -> Iterator[Line]:
    session = row.session
    for problem in row.problems:
        spot = relative(problem.path, board.root) + (f":{problem.line}" if problem.line else "")
        yield from _with_key(Span(f"✗ {problem.message} ({spot})", "alarm"), "edit", "edit", keys, width)
    if session is None:
        yield from _with_key(Span("This thread is in no session.", "dim"), "file", "file it", keys, width)
    elif not (row.thread or session.unreadable):
        yield from _with_key(Span("Not started yet.", "dim"), "sessions-reply", "give it a task", keys, width)
    if row.context and row.level != "ok" and row.process and session and not row.request:
        words = Span(f"! {context_words(row.context)}.", LEVEL_ROLES[row.level])
        yield from _with_key(words, "cycle", "cycle", keys, width)
    if row.state.reason == "starting":
        yield from paragraphs(_STARTING, width, "info")
    elif row.asks:
        yield from _with_key(Span("? It seems to ask you.", "warn"), "sessions-reply", "reply", keys, width)
    yield from reply_lines(row.replies, width)
    if row.requests[1:]:
        yield [Span(f"{phrases.count(len(row.requests) - 1, 'more request')} behind this one", "dim")]
