"""The part of one row's conversation that has been read, with what the user opened and searched for."""

from collections.abc import Awaitable, Callable, Sequence

from cockpit.agents.blocks import Block
from cockpit.core.board.conversation import Bookmark, ConversationPage, read_page
from cockpit.core.board.records import BoardRow
from cockpit.tui.views.conversation import Entry, entries_of, entry_lines, holds, with_found
from cockpit.widgets.spans import Line

_LONG_PAGE = 500
_DRAWN = 300
_PAGES_TO_CATCH_UP = 20
InThread = Callable[[Callable[[], ConversationPage]], Awaitable[ConversationPage]]


def _pages_until(row: BoardRow, earlier: Bookmark | None, words: str | None) -> ConversationPage:
    """This reads back to a page that has the words, or else to the beginning."""
    pages: list[list[Block]] = []
    while earlier:
        blocks, earlier = read_page(row, earlier, _LONG_PAGE)
        pages.append(blocks)
        if words and any(holds(block, words) for block in blocks):
            break
    return ConversationPage([block for page in reversed(pages) for block in page], earlier)


class ShownConversation:
    def __init__(self, row: BoardRow) -> None:
        self.row = row
        self.entries: list[Entry] = []
        self.opened: set[str] = set()
        self.sought = ""
        self.found = ""
        """This is the key of the entry to which the search last went."""
        self.has_running_call = False
        self._blocks: list[Block] = []
        self._earlier: Bookmark | None = None
        self._read_for: object = None
        self._now = 0.0
        self._drawn: dict[str, tuple[object, list[Line]]] = {}

    def update(self, row: BoardRow, now: float, signs: object) -> None:
        """This reads the end again if the signs, the threads or the banks are no longer the same."""
        self.row, self._now = row, now
        threads = [(thread.id, thread.path) for thread in row.threads]
        basis = signs, threads, row.session, row.banked_at, row.state.live, bool(row.request), row.line
        if basis != self._read_for:
            self._read_for = basis
            self._read_end()
            self._arrange()

    def _read_end(self) -> None:
        """What was read before stays, if the new end reaches back to it."""
        known = {block.id: index for index, block in enumerate(self._blocks)}
        blocks, earlier = read_page(self.row)
        for _ in range(_PAGES_TO_CATCH_UP):
            if not (known and earlier) or blocks[0].id in known:
                break
            more, earlier = read_page(self.row, earlier)
            blocks[:0] = more
        if earlier and blocks[0].id in known:
            fresh = {block.id for block in blocks}
            self._blocks = [
                one for one in self._blocks[: known[blocks[0].id]] if one.id not in fresh
            ] + blocks
        else:
            self._blocks, self._earlier = blocks, earlier

    def _arrange(self) -> None:
        blocks = self._blocks
        # The call that waits for an answer is shown as its request.
        if self.row.request and not self.row.request.by_subagent and blocks and blocks[-1].is_open:
            blocks = blocks[:-1]
        self.entries = entries_of(blocks, is_working=self.row.state.live in ("working", "needs-you"))
        self.has_running_call = any(entry.is_running for entry in self.entries[-10:]) and not self.row.request

    def _add_earlier(self, page: ConversationPage) -> None:
        known = {block.id for block in self._blocks}
        self._blocks[:0] = [block for block in page.blocks if block.id not in known]
        self._earlier = page.earlier
        self._arrange()

    def read_earlier(self) -> bool:
        if self._earlier is None:
            return False
        self._add_earlier(read_page(self.row, self._earlier))
        return True

    async def read_back_to(self, words: str | None, in_thread: InThread) -> None:
        """With no words, this reads back to the beginning."""
        row, start = self.row, self._earlier
        self._add_earlier(await in_thread(lambda: _pages_until(row, start, words)))

    def lines_of(self, entry: Entry, width: int) -> Sequence[Line]:
        basis = entry, width, self.opened.intersection(entry.openable)
        drawn = self._drawn.pop(entry.key, None)
        if drawn is None or drawn[0] != basis:
            drawn = basis, list(entry_lines(entry, width, self._now, self.opened))
        self._drawn[entry.key] = drawn
        if len(self._drawn) > _DRAWN:
            del self._drawn[next(iter(self._drawn))]
        return [with_found(line, self.sought) for line in drawn[1]] if self.sought else drawn[1]

    def next_match(self, *, earlier: bool) -> Entry | None:
        at = next((i for i, entry in enumerate(self.entries) if entry.key == self.found), len(self.entries))
        others = reversed(self.entries[:at]) if earlier else self.entries[at + 1 :]
        return next((entry for entry in others if any(holds(one, self.sought) for one in entry.blocks)), None)

    def open_match(self, entry: Entry, width: int) -> int:
        """This opens the entry if the words are hidden, and gives the first line that has them."""

        def first_marked() -> int | None:
            lines = enumerate(self.lines_of(entry, width))
            return next((at for at, line in lines if any(span.role == "found" for span in line)), None)

        self.found = entry.key
        if first_marked() is None:
            self.opened |= {entry.openable[0], *(one.id for one in entry.blocks if holds(one, self.sought))}
        return first_marked() or 0
