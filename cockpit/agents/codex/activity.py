"""What the threads in Codex's shared server are doing, which their rollouts cannot say."""

import time
from dataclasses import dataclass, field, replace

from cockpit.agents.codex.server import (
    Message,
    Server,
    ServerError,
    connect,
    is_waiting,
    is_working,
    owner_of,
)
from cockpit.agents.records import Activity, Process
from cockpit.agents.transcript import Tail

HOLDS_REPLIES = "was interrupted"
"""Outside the server, nothing can make Codex read its queue after an interrupt."""
_PATIENCE, _ASK_AGAIN_AFTER, _CATCHES_UP = 2, 15, 0.05


@dataclass
class Reported:
    """What the server said. It is empty if the server could not be asked."""

    working: dict[str, bool] = field(default_factory=dict)
    askers: dict[str, list[str]] = field(default_factory=dict)
    """This holds, for each thread, the ids of those in it that wait for the user: itself, or its subagents.
    """
    helped: set[str] = field(default_factory=set)
    """The threads that have a subagent at work."""

    def note(self, found: Message) -> None:
        owner = owner_of(found)
        self.working[found["id"]] = is_working(found)
        if is_waiting(found):
            self.askers.setdefault(owner, []).append(found["id"])
        elif is_working(found) and owner != found["id"]:
            self.helped.add(owner)

    def with_activity(self, process: Process, tail: Tail) -> Process:
        """An open turn may be waiting for approval, so its activity is unknown unless the server has said."""
        thread, since = process.thread, tail.turn_at or None
        if askers := self.askers.get(thread):
            return replace(
                process,
                activity=Activity.NEEDS_USER,
                since=tail.last_active or None,
                reason="waits for an answer",
                evidence="Codex's server says that it waits for you.",
                askers=tuple(askers),
            )
        if self.working.get(thread):
            return replace(process, activity=Activity.WORKING, since=since)
        if tail.turn == "open" and thread not in self.working:
            return process
        if thread in self.helped:
            return replace(
                process, activity=Activity.BACKGROUND, since=since, reason="a subagent still works"
            )
        holds = tail.turn == "stopped" and not process.is_served
        return replace(process, activity=Activity.IDLE, since=since, reason=HOLDS_REPLIES if holds else "")


class ServerWatch:
    """The watch asks the server about threads, and leaves a silent server alone for a while."""

    def __init__(self) -> None:
        self._was_silent_at = 0.0
        self._joined: set[str] = set()

    def _read(self, server: Server, threads: list[str]) -> list[Message]:
        """The server follows a subagent only once a client has joined it. Until then it sees no request."""
        found = [server.thread(thread) for thread in threads]
        unfollowed = {
            one["id"]
            for one in found
            if one.get("parentThreadId") and is_working(one) and not is_waiting(one)
        }
        if not unfollowed - self._joined:
            return found
        for thread in unfollowed - self._joined:
            server.call("thread/resume", threadId=thread, excludeTurns=True)
        self._joined = unfollowed
        time.sleep(_CATCHES_UP)
        return [server.thread(thread) for thread in threads]

    def ask(self, threads: list[str]) -> Reported:
        began = time.time()
        if not threads or began - self._was_silent_at < _ASK_AGAIN_AFTER:
            return Reported()
        reported = Reported(dict.fromkeys(threads, False))
        try:
            with connect(_PATIENCE) as server:
                loaded = server.call("thread/loaded/list")["data"]
                for found in self._read(server, [thread for thread in threads if thread in loaded]):
                    reported.note(found)
        except ServerError:
            if time.time() - began >= _PATIENCE:
                self._was_silent_at = time.time()
            return Reported()
        return reported
