"""A conversation as a person reads it, in blocks that are not any one agent's."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct

from cockpit.base.files.jsonl import lines_before, opened
from cockpit.base.files.phrases import without_colours

TYPED, ANSWER, CALL, NOTE, THREAD, BANK = "typed", "answer", "call", "note", "thread", "bank"
LOOKED = ("Read", "Searched", "Listed")
"""The verbs of the calls that change nothing."""
LONGEST_OUTPUT = 20_000
_MOST_PAGES = 4
"""A call's result and the call belong on one page, which may grow to this many times its size for that."""


class Block(Struct, frozen=True):
    kind: str
    """The user's words are `TYPED`, and the agent's markdown is an `ANSWER`. A `NOTE` tells of an event."""
    id: str
    """The id stays the same while a call runs and ends."""
    ts: float
    text: str
    """For a call, this is its subject, such as the command or the file. For a bank, it is the summary."""
    label: str = ""
    """This is who spoke, or what a call did: "Ran"."""
    output: str = ""
    """This is what a call printed or changed, or a bank's entry."""
    is_diff: bool = False
    has_failed: bool = False
    is_open: bool = False
    """The call has no result yet: it runs, waits for the user, or was cut off."""


BlockReader = Callable[[Path, Iterator[bytes]], Iterator[Block | None]]


def clipped(output: str) -> str:
    """A long output loses its middle, since a command says most at its end."""
    left_out = len(output) - LONGEST_OUTPUT
    if left_out > 0:
        head = LONGEST_OUTPUT // 4
        output = f"{output[:head]}\n… {left_out:,} characters are left out …\n{output[head + left_out :]}"
    return without_colours(output).strip("\n").rstrip()


def from_folder(path: str, cwd: str) -> str:
    """A path inside the thread's folder is given from there."""
    if cwd and path.startswith(cwd) and path[len(cwd) : len(cwd) + 1] in ("/", "\\"):
        return path[len(cwd) + 1 :]
    return path


def read_blocks(path: Path, reader: BlockReader, end: int | None, count: int) -> tuple[list[Block], int]:
    """This gives about `count` blocks before the byte `end`, oldest first, and the byte where they begin."""
    blocks: list[Block] = []
    start = 0

    def lines() -> Iterator[bytes]:
        nonlocal start
        with contextlib.suppress(FileNotFoundError), opened(path) as file:
            for start, line in lines_before(file, end):  # noqa: B007
                yield line
        start = 0

    for block in reader(path, lines()):
        if block is not None:
            blocks.append(block)
        if len(blocks) >= count and (block is None or len(blocks) >= _MOST_PAGES * count):
            break
    return blocks[::-1], start
