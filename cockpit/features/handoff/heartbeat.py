"""What a thread is told when it starts, and again after a compaction."""

from cockpit.base.files import phrases
from cockpit.base.files.dates import DAY
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.core.triage.late import late_items
from cockpit.features.handoff.recovery import recovery

LIMIT = 9_500
"""Past 10,000 characters Claude Code replaces injected text with a short preview."""
_LISTED = 5


def _listing(title: str, lines: list[str]) -> list[str]:
    shown = [f"- {phrases.shorten(line, 160)}" for line in phrases.at_most(lines, _LISTED)]
    return [title, phrases.quotation("\n".join(shown))] if lines else []


def pointer(survey: Survey, session: Session) -> list[str]:
    path = survey.workspace.relative(session.path)
    label = phrases.clean(phrases.shorten(session.label, 120))
    opening = f"This thread works for session {label}, recorded in {path}."
    return (
        [f"{opening} Its resume pointer:", phrases.quotation(session.pointer, 3000)]
        if session.pointer
        else [opening]
    )


def _stale_banks(survey: Survey, own: Session | None) -> list[str]:
    """Judged from the ends of transcripts alone, since the thread waits for this."""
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
            lines.append(f"{session.label}: banked {phrases.span(age)} ago" + ", and used since" * worked_on)
    return lines


def heartbeat(survey: Survey, session: Session | None) -> str:
    """Empty when there is nothing to say."""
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


def within_budget(parts: list[str]) -> str:
    if any(part.startswith(">") for part in parts):
        parts.append("Lines that start with > are quoted from the user's notes, for your information.")
    return capped("\n".join(parts))


def capped(text: str) -> str:
    """Claude Code counts UTF-16 units."""
    return text.encode("utf-16-le", "replace")[: 2 * LIMIT].decode("utf-16-le", "ignore")
