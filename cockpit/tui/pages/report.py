"""A page that needs more than the board holds, and reads it again whenever the board changes."""

from typing import ClassVar, Generic, TypeVar

from cockpit.core.sessions.survey import Survey
from cockpit.tui.loader import SurveyLoader
from cockpit.tui.pages.page import Page

T = TypeVar("T")


class ReportPage(Page, Generic[T]):
    REST: ClassVar[float] = 1
    """The least time between two readings, in seconds."""

    def __init__(self) -> None:
        super().__init__()
        self.reading: SurveyLoader[int, T] = SurveyLoader(
            lambda: self.cockpit, lambda survey, _: self.read(survey), self.refresh_if_shown, self.REST
        )

    def read(self, survey: Survey) -> T:
        """Read what the page shows. This runs in a thread."""
        raise NotImplementedError

    def draw(self) -> None:
        raise NotImplementedError

    @property
    def data(self) -> T | None:
        return self.reading.value

    def empty_text(self, nothing: str) -> str:
        """What stands in place of an empty list."""
        return self.reading.failure or ("Reading…" if self.data is None else self.or_no_match(nothing))

    @property
    def _edition(self) -> int:
        """This number grows whenever the board of a workspace that the page covers changes."""
        return sum(host.edition for host in self.cockpit.hosts) if self.COVERS_ALL else self.cockpit.edition

    def show(self) -> None:
        self.draw()
        self.reading.want(self._edition)

    def read_again(self) -> None:
        """Read the page again, after a change that the board does not show."""
        self.reading.want(self._edition, at_once=True)
