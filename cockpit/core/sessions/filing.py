"""Which thread works for which session, from the sessions' headers and Cockpit's own bindings."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from cockpit.core.sessions.bindings import Binding
from cockpit.core.sessions.records import Session

_UNBOUND = Binding()


class Period(NamedTuple):
    """A thread, and the times between which it worked for a session."""

    thread: str
    start: float = 0
    end: float = float("inf")


class Filing:
    def __init__(
        self,
        sessions: list[Session],
        bindings: dict[str, Binding],
        exists: Callable[[str], bool],
        may_file: Callable[[str], bool],
    ) -> None:
        """A header or a binding counts only for a thread that the workspace `may_file`."""
        bindings = {thread: one for thread, one in bindings.items() if not one.session or may_file(thread)}
        self.bindings = bindings
        self._owners: dict[str, list[Session]] = {}
        for session in sessions:
            for thread in filter(may_file, session.threads):
                self._owners.setdefault(thread, []).append(session)
        by_id = {session.id: session for session in sessions}
        self._former: dict[str, list[Period]] = {}
        for thread, binding in bindings.items():
            if binding.role:
                self._owners.pop(thread, None)
            elif binding.session in by_id and (thread in self._owners or exists(thread)):
                self._owners[thread] = [by_id[binding.session]]
            start = 0.0
            for number, until in binding.earlier:
                self._former.setdefault(number, []).append(Period(thread, start, until))
                start = until
        self._members: dict[Path, list[str]] = {session.path: [] for session in sessions}
        for thread, owners in self._owners.items():
            if owners[1:]:
                owners.sort(key=lambda session: session.ended)
            for session in owners:
                self._members[session.path].append(thread)

    def binding(self, thread: str) -> Binding:
        return self.bindings.get(thread, _UNBOUND)

    def owners(self, thread: str) -> list[Session]:
        """The session of its latest binding, else those whose headers list it. A fork has none."""
        return self._owners.get(thread, [])

    def is_unclaimed(self, thread: str) -> bool:
        return thread not in self._owners and not self.binding(thread).role

    def members(self, session: Session) -> list[str]:
        return self._members.get(session.path, [])

    def periods(self, session: Session) -> Iterator[Period]:
        for thread in self.members(session):
            yield Period(thread, start=self.binding(thread).joined)
        yield from self._former.get(session.id, [])
