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
        self, sessions: list[Session], bindings: dict[str, Binding], exists: Callable[[str], bool]
    ) -> None:
        self.bindings = bindings
        self._owners: dict[str, list[Session]] = {}
        for session in sessions:
            for thread in session.threads:
                self._owners.setdefault(thread, []).append(session)
        by_id = {session.id: session for session in sessions}
        self._former: dict[str, list[str]] = {}
        for thread, binding in bindings.items():
            if binding.role:
                self._owners.pop(thread, None)
            elif binding.session in by_id and (thread in self._owners or exists(thread)):
                self._owners[thread] = [by_id[binding.session]]
                if binding.before:
                    self._former.setdefault(binding.before, []).append(thread)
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
            binding = self.binding(thread)
            yield Period(thread, start=binding.at if binding.before else 0)
        for thread in self._former.get(session.id, []):
            yield Period(thread, end=self.binding(thread).at)
