"""The part of the heartbeat that names the branch's plan, review and checkpoint."""

from cockpit.base.files import phrases
from cockpit.base.files.dates import minute
from cockpit.core.timeline.entry import TimelineEntry
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.core.timeline.recovery import recover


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
