"""What a thread is told when it starts, and again after a compaction."""

import os
from collections.abc import Collection
from typing import NamedTuple

from cockpit.agents.claude.user_setup import user_hooks
from cockpit.base.files import phrases
from cockpit.base.files.dates import DAY, minute
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.standing_cache import prepared_standing
from cockpit.core.sessions.status_file import read_status
from cockpit.core.sessions.survey import Survey
from cockpit.core.timeline.entry import TimelineEntry
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.core.timeline.recovery import recover
from cockpit.core.triage.late import late_items

LIMIT = 9_500
"""The most characters to inject. Past 10,000, Claude Code replaces the text with a short preview."""
_LISTED = 5
_QUOTED = "Lines that start with > are quoted from the user's notes, for your information."
_FOR_ORDERS = 1_000
_STANDING_AT_START = 6_000
"""A catch-up gives the rest, or else uses the room for work that was not banked."""


def _named(folders: TimelineFolders, entry: TimelineEntry) -> str:
    place = folders.workspace.relative(entry.path or "") + (f":{entry.line}" if entry.line else "")
    about = ", ".join(filter(None, (entry.skill and f"/{entry.skill}", entry.title, entry.outcome)))
    return f"{entry.kind.capitalize()}: {place} ({phrases.shorten(about, 120)}; {minute(entry.ts)})"


def recovery(folders: TimelineFolders, session: str | None, now: float) -> list[str]:
    """Paths and one-line summaries only: the thread reads a file when it needs what is in it."""
    found = recover(folders, session, now)
    lines = [f"Last session: {found.last_session}"] if found.last_session else []
    lines += [_named(folders, entry) for entry in found.artifacts]
    parts = []
    if lines:
        branch = f" on branch {phrases.clean(phrases.shorten(folders.branch, 80))}" if folders.branch else ""
        advice = " Read these files before deciding again what they settle." if found.artifacts else ""
        parts += [f"Earlier work{branch}.{advice}", phrases.quotation("\n".join(lines), 2000)]
    if found.learnings:
        listed = (f"- {phrases.shorten(f'{row.key}: {row.insight}', 240)}" for row in found.learnings)
        parts.append('Learnings. If one changes what you do, write "Learning applied: KEY" in your answer.')
        parts.append(phrases.quotation("\n".join(listed)))
    return parts


class Opening(NamedTuple):
    """What the hook has told a thread, so that a catch-up can leave it out and keep to the budget."""

    size: int
    lines: list[str]
    """The ids of the standing lines."""


def told_at_start(state: str | os.PathLike[str], thread: str | None, session: Session) -> Opening:
    number, size, lines = read_status(state, thread).get("opening", ("", 0, [])) if thread else ("", 0, [])
    return Opening(size, lines) if number == session.id else Opening(0, [])


def _listing(title: str, lines: list[str]) -> list[str]:
    shown = [f"- {phrases.shorten(line, 160)}" for line in phrases.at_most(lines, _LISTED)]
    return [title, phrases.quotation("\n".join(shown))] if lines else []


def pointer(survey: Survey, session: Session) -> list[str]:
    path = survey.workspace.relative(session.path)
    label = phrases.clean(phrases.shorten(session.label, 120))
    opening = f"This thread works for session {label}, recorded in {path}."
    if not session.pointer:
        return [opening]
    age = prepared_standing(session, survey.sessions).pointer_age
    title = f"Its resume pointer ({age}):" if age else "Its resume pointer:"
    return [f"{opening} {title}", phrases.quotation(session.pointer, 3000)]


def _stale_banks(survey: Survey, own: Session | None) -> list[str]:
    """The sessions that are overdue for a bank, judged from the ends of transcripts since the
    thread waits.
    """
    lines = []
    for session in sorted(survey.sessions, key=lambda session: session is not own):
        bank = session.last_bank
        if session.ended or not (bank and bank.when):
            continue
        age = survey.now - bank.when.ts
        since, threads = bank.when.ts + DAY, survey.threads
        members = survey.filing.members(session)[::-1]
        worked_on = any(threads.modified(t) > since and threads.last_active(t) > since for t in members)
        if worked_on or age > survey.workspace.config.quiet_days * DAY:
            used = ", and used since" if worked_on else ""
            lines.append(f"{session.label}: banked {phrases.span(age)} ago{used}")
    return lines


def heartbeat(survey: Survey, session: Session | None) -> str:
    """What a thread is told at its start, which is empty when there is nothing to say."""
    workspace = survey.workspace
    late = [item for item in late_items(survey) if not session or item.session in (None, session.id)]
    parts = pointer(survey, session) if session else []
    parts += recovery(TimelineFolders(workspace), session.id if session else None, survey.now)
    parts += _listing("Stale banks:", _stale_banks(survey, session))
    parts += _listing(
        "Overdue or stale pending items:",
        [f"{item.title} ({item.age_days}d{', waits on the user' * item.waits_on_user})" for item in late],
    )
    places = [f"{folder}{name}" for name in ("SOUL.md", "USER.md") for folder in ("", "context/", "memory/")]
    places += (
        [(workspace.private / name).as_posix() for name in ("SOUL.md", "USER.md")]
        if workspace.private
        else []
    )
    if found := [place for place in places if (workspace.root / place).is_file()]:
        parts.append(f"How to work here, and for whom: read {' and '.join(found)}.")
    return within_budget(parts)


def opening_text(
    survey: Survey,
    session: Session | None,
    folders: TimelineFolders,
    *,
    compacted: bool = False,
    had: Collection[str] = (),
) -> tuple[str, list[str]]:
    """What the SessionStart hook says, and the ids of the standing lines in it.

    After a compaction, or beside a heartbeat hook of the user's own, it leaves out the reminders.
    A thread that is reopened, and `had` all those lines, is not told them again.
    """
    if compacted or "heartbeat" in user_hooks(survey.workspace):
        parts = pointer(survey, session) if session and compacted else []
        text = within_budget(parts + recovery(folders, session.id if session else None, survey.now))
    else:
        text = heartbeat(survey, session)
    if session is None:
        return text, []
    room = LIMIT - _FOR_ORDERS - phrases.utf16_length(text)
    prepared = prepared_standing(session, survey.sessions)
    standing, lines = prepared.within(room if compacted else min(room, _STANDING_AT_START))
    if not standing or (had and set(lines) <= set(had)):
        return text, []
    told = f"{text}\n{standing}".strip()
    if "\n>" in told and _QUOTED not in told:
        told += f"\n{_QUOTED}"
    return told, lines


def within_budget(parts: list[str]) -> str:
    if any(part.startswith(">") for part in parts):
        parts.append(_QUOTED)
    return capped("\n".join(parts))


def capped(text: str) -> str:
    """Claude Code counts UTF-16 units."""
    return text.encode("utf-16-le", "replace")[: 2 * LIMIT].decode("utf-16-le", "ignore")
