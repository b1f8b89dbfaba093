"""What the home page needs of each tab beside its list."""

from collections.abc import Callable

from cockpit.core.board.records import Board, BoardRow
from cockpit.tui.host import Host, Source
from cockpit.widgets.scroller import Scroller


class Tab:
    NAME = ""
    PLACE = ""
    """While the tab is shown, the actions declared for this place come before all others."""

    def __init__(self, pane: Scroller, changed: Callable[[], None]) -> None:
        """Tabs may share a pane. A tab calls `changed` to be shown again, as when a reading has ended."""
        self.pane, self.changed = pane, changed

    def count(self, board: Board, row: BoardRow) -> int:
        """This number follows the tab's name, unless it is 0."""
        return 0

    def show(self, host: Host, row: BoardRow) -> None:
        """This fills the pane for the row. Every tab but the conversation is sure to get a sound session."""
        raise NotImplementedError

    def hints(self) -> tuple[str, ...]:
        """These actions go at the front of the key bar."""
        return ()

    def take_key(self, key: str) -> bool:
        """The tab gets first the keys that are no action's, and says whether it used one."""
        return False

    def follow(self, link: str) -> None:
        """A span with this link was clicked."""

    @property
    def source(self) -> Source | None:
        """This is the place in a file of what is selected, if that is more exact than the session's file."""
        return None
