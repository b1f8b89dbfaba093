"""The part of the heartbeat that names the branch's plan, review and checkpoint."""

from cockpit.files import plain
from cockpit.files.dates import minute
from cockpit.timeline.entry import Entry
from cockpit.timeline.recovery import recover
from cockpit.timeline.shelf import Shelf


def _named(shelf: Shelf, entry: Entry) -> str:
    place = shelf.workspace.relative(entry.path or "") + (f":{entry.line}" if entry.line else "")
    about = ", ".join(filter(None, (entry.skill and f"/{entry.skill}", entry.title, entry.outcome)))
    return f"{entry.kind.capitalize()}: {place} ({plain.shorten(about, 120)}; {minute(entry.ts)})"


def recovery(shelf: Shelf, session: str | None, now: float) -> list[str]:
    """Paths and one-line summaries only: the thread reads a file when it needs what is in it."""
    found = recover(shelf, session, now)
    lines = [f"Last session: {found.last_session}"] if found.last_session else []
    lines += [_named(shelf, entry) for entry in found.artifacts]
    parts = []
    if lines:
        branch = f" on branch {plain.clean(plain.shorten(shelf.branch, 80))}" if shelf.branch else ""
        advice = " Read these files before deciding again what they settle." if found.artifacts else ""
        parts += [f"Earlier work{branch}.{advice}", plain.quotation("\n".join(lines), 2000)]
    if found.learnings:
        listed = (f"- {plain.shorten(f'{row.key}: {row.insight}', 240)}" for row in found.learnings)
        parts.append('Learnings. If one changes what you do, write "Learning applied: KEY" in your answer.')
        parts.append(plain.quotation("\n".join(listed)))
    return parts
