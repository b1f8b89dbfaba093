"""This module tells the board which sessions have finished work that the user has not reviewed."""

import os
from pathlib import Path

from cockpit.base.files.cache import CacheFile
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.paths import stamp
from cockpit.base.workspace import checkouts
from cockpit.core.review.review import read_review
from cockpit.core.review.reviewed import read_reviewed
from cockpit.core.sessions.places import Place
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey


def _head_stamp(folder: Path) -> object:
    """The stamp changes with each commit, merge or checkout there."""
    own = checkouts.git_folder(checkouts.top_of(str(folder)))
    return stamp(os.path.join(own, "logs", "HEAD")), stamp(os.path.join(own, "reftable"))


class WaitingReviews:
    """Git is asked again only after a turn, a review or a commit, since a board is built every second."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._file = CacheFile(f"to-review-{survey.workspace.key}", dict[str, tuple[str, str]])
        self._known = self._file.load() or {}

    def sizes(self, finished: list[tuple[Session, Place, float]]) -> dict[str, str]:
        """Given each session's place and last activity, this gives the size of what waits: "+84 −12"."""
        workspace = self._survey.workspace
        if not checkouts.top_of(str(workspace.root)):
            return {}
        marks, home = read_reviewed(workspace), _head_stamp(workspace.root)
        known = {}
        for session, place, active in finished:
            reviewed = marks[session.id]["at"] if session.id in marks else 0
            basis = ascii((str(place.cwd), active, reviewed, home, _head_stamp(place.cwd)))
            before, size = self._known.get(session.id, ("", ""))
            known[session.id] = basis, size if before == basis else self._size(session)
        if known != self._known:
            self._known = known
            self._file.save(known)
        return {number: size for number, (_, size) in known.items()}

    def _size(self, session: Session) -> str:
        try:
            return read_review(self._survey, session).new.size
        except CockpitError:
            return ""
