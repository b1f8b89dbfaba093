"""The chronicle is the timeline's log, joined with what session files, transcripts and artifacts tell.

So it has a past from the first day, and no gap where a hook was not installed or a thread was killed.
"""

import bisect
from collections.abc import Iterator, Sequence
from operator import attrgetter

from msgspec.structs import replace

from cockpit.base.files.problems import Problem
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.survey import Survey
from cockpit.core.timeline.artifacts import Artifacts
from cockpit.core.timeline.entry import TimelineEntry, skill_name
from cockpit.core.timeline.fields import file_safe, name_safe
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.core.timeline.learnings import Learnings
from cockpit.core.timeline.log import LONGEST_RUN, NAME, TimelineLog, fold, usage_log
from cockpit.core.timeline.reviews import Reviews
from cockpit.core.timeline.scores import read_scores

_TS = attrgetter("ts")
_SAME_MOMENT = 300
"""A skill logs its start only after the model's first reply, which may wait for a permission."""


def _banks(survey: Survey) -> Iterator[TimelineEntry]:
    for session in survey.sessions:
        for bank in session.banks:
            if bank.when:
                found = TimelineEntry(
                    bank.when.ts, "bank", session=session.id, outcome="success", title=bank.summary
                )
                yield replace(found, path=session.path, line=bank.line)


def _from_transcripts(survey: Survey) -> Iterator[TimelineEntry]:
    periods = [
        (session.id, *period) for session in survey.sessions for period in survey.filing.periods(session)
    ]
    # Then the index can tell which threads are unfiled, and no transcript has to be opened.
    survey.threads.read(survey.threads.nearby)
    periods += [("", thread, 0, float("inf")) for thread in survey.unfiled(0)]
    seen: set[object] = set()
    survey.threads.read(period[1] for period in periods)
    for owner, thread, start, end in periods:
        history = survey.threads.history(thread)
        events: list[tuple[object, TimelineEntry]] = [
            (event.id, TimelineEntry(event.ts, "skill", skill_name(event.text), outcome="unknown"))
            for event in history.skills
        ]
        events += [(ts, TimelineEntry(ts, "compaction", outcome="success")) for ts in history.compactions]
        for key, entry in events:
            # A fork's transcript repeats its parent's.
            if entry.ts and start <= entry.ts < end and key not in seen:
                seen.add(key)
                yield replace(entry, session=owner, thread=thread)


def _distance(logged: TimelineEntry, seen: TimelineEntry) -> float | None:
    """Return how far apart two records of one event are; None if they cannot be the same event."""
    if (logged.kind, logged.skill) != (seen.kind, seen.skill):
        return None
    if seen.kind == "bank" and logged.session != seen.session:
        return None
    if seen.thread and logged.thread not in ("", seen.thread):
        return None
    # A run with no `started` row has the time at which it ended.
    apart = min(abs(logged.ts - seen.ts), abs(logged.ts - (logged.duration or 0) - seen.ts))
    return apart if apart <= _SAME_MOMENT else None


def joined(logged: list[TimelineEntry], seen: Sequence[TimelineEntry]) -> list[TimelineEntry]:
    """Return `logged`, which is in order of time, with each of `seen` merged into its twin or else added."""
    entries, taken = list(logged), set()
    for entry in seen:
        first = bisect.bisect_left(logged, entry.ts - _SAME_MOMENT, key=_TS)
        last = bisect.bisect_right(logged, entry.ts + LONGEST_RUN, key=_TS)
        distances = ((_distance(logged[i], entry), i) for i in range(first, last) if i not in taken)
        twins = [(apart, index) for apart, index in distances if apart is not None]
        if not twins:
            entries.append(entry)
            continue
        index = min(twins)[1]
        taken.add(index)
        twin = logged[index]
        twin = replace(twin, session=entry.session or twin.session, thread=twin.thread or entry.thread)
        entries[index] = replace(twin, path=entry.path, line=entry.line) if entry.path else twin
    return entries


class Chronicle:
    """A chronicle reads only what changed, and returns the same list while nothing has.

    It is not thread-safe.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.folders = TimelineFolders(workspace)
        self._logs = [TimelineLog(path) for path in self.folders.files(NAME)]
        self._usage = usage_log(self.folders.roots[0])
        self._artifacts, self._reviews = Artifacts(self.folders), Reviews(self.folders)
        self.learnings = Learnings(self.folders)
        self._sources: object = None
        self._entries: list[TimelineEntry] = []
        self.problems: list[Problem] = []

    def glimpse(self, rows: int) -> list[TimelineEntry]:
        """Return the end of the log alone, newest first, as something to show while the rest is read."""
        entries = (entry for log in self._logs for entry in fold(log.last_rows(rows), log.path))
        return sorted(entries, key=_TS, reverse=True)

    def _counted(self) -> list[TimelineEntry]:
        if not self.folders.slugs:
            return []
        self._usage.refresh()
        name = self.folders.workspace.root.name
        return [
            entry for repo, entry in self._usage.records if entry.skill and repo in (name, name_safe(name))
        ]

    def _documents(self) -> list[TimelineEntry]:
        scores, problems = read_scores(self.folders)
        files = [
            found.entry for kind in ("plan", "review", "checkpoint") for found in self._artifacts.of(kind)
        ]
        entries = [*files, *self._reviews.entries(), *(score.entry for score in scores)]
        entries += [row.entry for row in self.learnings.rows() if row.ts]
        problems += [*self._artifacts.problems.values(), *self._reviews.problems, *self.learnings.problems]
        self.problems = [*(problem for log in self._logs for problem in log.problems), *problems]
        return entries

    def read(self, survey: Survey) -> list[TimelineEntry]:
        """Return every entry, newest first."""
        logs = [log.entries() for log in self._logs]
        counted, seen, documents = (
            self._counted(),
            [*_banks(survey), *_from_transcripts(survey)],
            self._documents(),
        )
        if (logs, counted, seen, documents) != self._sources:
            self._sources = logs, counted, seen, documents
            logged = sorted((entry for entries in logs for entry in entries), key=_TS)
            # From gstack's first timeline row on, its count of starts only repeats the timeline.
            first = next(
                (entry.ts for entry in logged if entry.kind == "skill" and not entry.thread), float("inf")
            )
            if earlier := [entry for entry in counted if entry.ts < first - _SAME_MOMENT]:
                logged = sorted(joined(logged, earlier), key=_TS)
            entries = joined(logged, seen) + _with_real_branches(documents, logged)
            self._entries = sorted(entries, key=_TS)[::-1]
        return self._entries


def _with_real_branches(documents: list[TimelineEntry], logged: list[TimelineEntry]) -> list[TimelineEntry]:
    """A file's name says `feat-cart` or `featcart` for the branch `feat/cart`."""
    known = {entry.branch for entries in (documents, logged) for entry in entries}
    real = {spell(branch): branch for branch in known if "/" in branch for spell in (name_safe, file_safe)}
    return [replace(e, branch=real[e.branch]) if e.branch in real else e for e in documents]
