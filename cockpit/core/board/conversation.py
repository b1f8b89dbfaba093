"""A row's whole conversation, across its threads and banks, read from the end a page at a time."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from cockpit.agents.blocks import ANSWER, BANK, NOTE, THREAD, TYPED, Block, read_blocks
from cockpit.agents.index.forgotten import Forgotten
from cockpit.agents.index.place import KeptFiles
from cockpit.agents.registry import agent_of_file
from cockpit.agents.transcript import USER, Said
from cockpit.agents.transcripts import read_head
from cockpit.base.files.errors import FileError
from cockpit.base.files.secrets import mask
from cockpit.core.board.records import BoardRow, ThreadLine
from cockpit.core.sessions.records import BankEntry

PAGE = 30


class Bookmark(NamedTuple):
    """This says where a page began, so that the one before it can be read."""

    thread: str
    end: int | None
    """This counts bytes in a transcript, and blocks in kept files. None is the thread's end."""
    banks: int
    """So many of the session's banks lie before it."""


class ConversationPage(NamedTuple):
    blocks: list[Block]
    """The blocks are oldest first, and no two in a conversation have the same id."""
    earlier: Bookmark | None
    """None means that the conversation begins here."""


class _BankMark(NamedTuple):
    block: Block
    before: float
    """The bank was written between its block's time and this one."""


def _threads(row: BoardRow) -> list[ThreadLine]:
    """The current thread is last. One that the header lists, but that works elsewhere, is left out."""
    own = [thread for thread in row.threads if thread.is_own]
    return sorted(own, key=lambda thread: (thread == row.thread, thread.last_active))


def _kept_blocks(thread: str) -> list[Block]:
    from cockpit.agents.index.kept import read_kept

    kept, said = KeptFiles(), dict[str, Said]()
    kept.refresh()
    for file in kept.by_thread.get(thread, ()):
        # The board reports a damaged file, and what could be read of it is shown.
        with contextlib.suppress(FileError):
            header, pieces = read_kept(file.path)
            if header.is_main:
                for piece in pieces:
                    said |= {one.id: one for one in piece.said if one.turn not in header.history.rewound}
    ordered = sorted(said.values(), key=lambda one: one.ts)
    return [Block(TYPED if one.who == USER else ANSWER, one.id, one.ts, one.text, one.who) for one in ordered]


def _unforgotten(thread: str, blocks: list[Block]) -> list[Block]:
    forgotten = Forgotten()
    left = {one.id for one in forgotten.without(thread, [Said("", one.ts, "", one.id) for one in blocks])}
    return [block for block in blocks if block.id in left]


def _of_thread(thread: ThreadLine, end: int | None, count: int) -> tuple[list[Block], int]:
    """This gives blocks from the end of one thread, and where they begin in it."""
    if thread.path is None:
        kept = _kept_blocks(thread.id)[:end]
        page = [replace(block, text=mask(block.text)) for block in kept[-count:]]
        return page, max(0, len(kept) - count)
    try:
        return read_blocks(thread.path, agent_of_file(thread.path).blocks_backward, end, count)
    except OSError as error:
        return [Block(NOTE, "unreadable", 0, str(FileError(thread.path, error)), has_failed=True)], 0


def _opening(thread: ThreadLine, blocks: list[Block], number: int) -> Block:
    remark = "" if thread.path or thread.live else "its transcript has expired, and only words are kept"
    return Block(THREAD, "start", blocks[0].ts if blocks else 0, remark, f"Thread {number}")


def _marks(entries: Sequence[BankEntry], logged: Sequence[float]) -> list[_BankMark]:
    """A heading gives only the minute, so the second comes from the status log where that has the bank."""
    by_minute: dict[float, list[float]] = {}
    for ts in sorted(logged):
        by_minute.setdefault(ts - ts % 60, []).append(ts)
    marks = []
    for number, entry in reversed(list(enumerate(entries))):
        ts, span = entry.when.ts if entry.when else 0, 60
        if by_minute.get(ts):
            ts, span = by_minute[ts].pop(), 1
        block = Block(BANK, f"bank {number}", ts, entry.summary, "Banked", entry.body)
        marks.append(_BankMark(block, ts + span))
    return marks[::-1]


def _start_of(thread: ThreadLine, blocks: list[Block]) -> float:
    if blocks and blocks[0].kind == THREAD:
        return blocks[0].ts
    return (read_head(thread.path).started or 0) if thread.path else 0


def _with_banks(blocks: list[Block], banks: list[_BankMark], after: float) -> list[Block]:
    """This takes from the end of `banks` those that were written among the blocks, and later than `after`."""
    merged = []
    for block in reversed(blocks):
        while banks and banks[-1].block.ts > after and 0 < block.ts < banks[-1].before:
            merged.append(banks.pop().block)
        merged.append(block)
    return merged[::-1]


def read_page(row: BoardRow, before: Bookmark | None = None, count: int = PAGE) -> ConversationPage:
    """This reads about `count` blocks, at a cost that does not grow with the size of a transcript.

    Words are as the transcript has them, so whoever sends them off the machine masks them first.
    """
    banks = _marks(row.session.banks, row.banked_at) if row.session else []
    return _read(_threads(row), banks[: before.banks if before else None], before, count)


def read_thread(thread: ThreadLine, before: Bookmark | None = None) -> ConversationPage:
    """This is `read_page` for one thread, which need not be on the board."""
    return _read([thread], [], before, PAGE)


def read_around(thread: ThreadLine, ts: float) -> tuple[ConversationPage, bool]:
    """This gives the page that holds a moment and the one after it, and tells whether more follows."""
    page, after, pages = read_thread(thread), list[Block](), 1
    while page.earlier and not any(0 < block.ts < ts for block in page.blocks):
        page, after, pages = read_thread(thread, page.earlier), page.blocks, pages + 1
    return ConversationPage(page.blocks + after, page.earlier), pages > 2


def _read(
    threads: list[ThreadLine], banks: list[_BankMark], before: Bookmark | None, count: int
) -> ConversationPage:
    ids, end = [thread.id for thread in threads], before.end if before else None
    if before:
        del threads[ids.index(before.thread) + 1 if before.thread in ids else 0 :]
    page: list[Block] = []
    while threads and len(page) < count:
        thread = threads[-1]
        blocks, start = _of_thread(thread, end, count - len(page))
        has_begun = bool(blocks) or end is not None
        blocks = _unforgotten(thread.id, blocks)
        if not start and has_begun:
            blocks.insert(0, _opening(thread, blocks, len(threads)))
        # A cycle banks and then starts a thread, so a bank that may be older than a successor precedes it.
        after = _start_of(thread, blocks) if banks and len(threads) > 1 else 0
        page[:0] = _with_banks([replace(one, id=f"{thread.id} {one.id}") for one in blocks], banks, after)
        end = start or None
        if not start:
            threads.pop()
    if threads:
        return ConversationPage(page, Bookmark(threads[-1].id, end, len(banks)))
    return ConversationPage([bank.block for bank in banks] + page, None)
