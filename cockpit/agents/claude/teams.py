"""A teammate in its own pane writes a transcript of its own. This module finds its lead."""

import contextlib
import itertools
import json
import os
import time

from cockpit.agents.claude.rows import decode
from cockpit.base.files.cache import CacheFile
from cockpit.base.workspace.root import is_thread_id

_WORTH_SAVING = 20
_MAY_BEGIN_WITHIN = 60


def _team_of(path: str) -> str | None:
    """This gives "" for a thread in no team, and None for one that has yet to write its first row."""
    with contextlib.suppress(OSError), open(path, "rb") as file:
        for line in itertools.islice(file, 50):
            if b'"cwd"' in line:
                row = decode(line) if b'"teamName"' in line else None
                return row.team_name if row and row.agent_name else ""
        if time.time() - os.path.getmtime(path) < _MAY_BEGIN_WITHIN:
            return None
    return ""


class Teams:
    """This knows each transcript's team. It is cached, since only a transcript's first row names the team."""

    def __init__(self) -> None:
        self._cache = CacheFile("teams", dict[str, str])
        self._teams: dict[str, str] = {}
        self.is_whole = True
        """This is false while a transcript's first row is still to come."""

    def leads(self, transcripts: dict[str, str]) -> dict[str, str]:
        """This takes each thread's path, and gives the lead of each thread that is a teammate."""
        known = self._teams or self._cache.load() or {}
        new = {thread: _team_of(path) for thread, path in transcripts.items() if thread not in known}
        self._teams = known | {thread: team for thread, team in new.items() if team is not None}
        self.is_whole = None not in new.values()
        if len(new) > _WORTH_SAVING:
            self._cache.save({thread: self._teams[thread] for thread in self._teams if is_thread_id(thread)})
        teams = {thread: self._teams[thread] for thread in transcripts if self._teams.get(thread)}
        leads = {thread: _lead_of(team, transcripts[thread], transcripts) for thread, team in teams.items()}
        return {thread: lead for thread, lead in leads.items() if lead not in ("", thread)}


def _lead_of(team: str, path: str, transcripts: dict[str, str]) -> str:
    """A team is named after the start of its lead's id, or else has a config that names the lead."""
    start = team.removeprefix("session-")
    if len(start) == 8 and (lead := next((thread for thread in transcripts if thread.startswith(start)), "")):
        return lead
    config = os.path.join(os.path.dirname(path), "..", "..", "teams", os.path.basename(team), "config.json")
    with (
        contextlib.suppress(OSError, ValueError, LookupError, TypeError, RecursionError),
        open(config, "rb") as file,
    ):
        lead = json.load(file)["leadSessionId"]
        return lead.lower() if is_thread_id(lead) else ""
    return ""
