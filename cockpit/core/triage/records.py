"""A pending item, from the registry or a session's own list."""

import re
import textwrap
import zlib
from pathlib import Path

from msgspec import Struct

OPEN_LOOP = "loop"


class Item(Struct, frozen=True):
    id: str
    title: str
    path: Path
    line: int
    lines: tuple[str, ...]
    """The item as written, from `line` on."""
    style: str
    """How the item is written: "heading", "list" or "table"; or `OPEN_LOOP` for a line that stands in a
    session.
    """
    open: bool
    status: str
    """A known status word in capitals, or empty."""
    session: str | None
    waits_on: str
    waits_on_user: bool
    """Whether it waits on the user."""
    acceptance: bool
    added: float | None
    columns: tuple[str, ...] = ()
    """The field that each cell holds, if the item is a table row."""
    deferred_until: float | None = None
    kept: float | None = None
    gated_since: float | None = None
    closed_on: float | None = None
    field_lines: tuple[int, ...] = ()
    """Which of `lines` may hold its fields."""
    wraps: int = 0
    """The number of further lines over which a list item's first paragraph runs."""
    options: str = ""
    blocks: str = ""
    depends_on: str = ""

    @property
    def body(self) -> str:
        """This is what the item says beyond its title, as markdown."""
        if self.style == "table":
            cells = (cell.strip() for cell in re.split(r"(?<!\\)\|", self.lines[0]))
            return " · ".join(cell for cell in cells if cell not in ("", self.title))
        return textwrap.dedent("\n".join(self.lines[1:])).strip()

    @property
    def edition(self) -> str:
        """A token that changes with the item's text."""
        return f"{zlib.crc32(repr(self.lines).encode()):08x}"


class AgedItem(Struct, frozen=True):
    """An item as it stands today."""

    item: Item
    since: float | None
    source: str
    """Where `since` comes from: "own date", "git" or "first seen"."""
    age_days: int | None
    flags: tuple[str, ...]
    asleep: bool
    """Whether the item is deferred to a day that has not come."""
    waited_days: int = 0
    """The days for which the item has waited on the user, which can be fewer than its age."""
    workspace: str = ""
    """The short name of the item's workspace, on a board of several."""

    @property
    def key(self) -> str:
        """Two workspaces can have items with the same id, but not with the same key."""
        return f"{self.workspace}/{self.item.id}" if self.workspace else self.item.id

    @property
    def owner(self) -> str:
        return "/".join(filter(None, (self.workspace, self.item.session)))
