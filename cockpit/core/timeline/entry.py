"""One line of the timeline, whichever file it comes from."""

from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from cockpit.core.timeline.fields import is_branch

KINDS = (
    "skill",
    "bank",
    "compaction",
    "checkpoint",
    "plan",
    "review",
    "learning",
    "applied",
    "health",
    "answer",
)


class TimelineEntry(Struct, gc=False):
    """A Struct, because a timeline can hold a hundred thousand. Empty text means unknown."""

    ts: float
    kind: str
    skill: str = ""
    branch: str = ""
    session: str = ""
    outcome: str = ""
    title: str = ""
    duration: float | None = None
    thread: str = ""
    path: Path | None = None
    line: int | None = None


def skill_name(written: str) -> str:
    """One name for a skill that can be typed as /review, /gstack-review or /gstack:review."""
    name = written.strip().lstrip("/").lower()
    if name.startswith(("gstack:", "cockpit:")):
        name = name.partition(":")[2]
    return name if name == "gstack-upgrade" else name.removeprefix("gstack-")


class Choice(Struct, frozen=True):
    """What to keep of a timeline. An empty field keeps everything."""

    session: str = ""
    branch: str = ""
    skill: str = ""
    kind: str = ""

    def apply(self, entries: Iterable[TimelineEntry]) -> list[TimelineEntry]:
        kept = list(entries)
        if self.branch:
            spellings = {name for name in {e.branch for e in kept} if is_branch(name, self.branch)}
            kept = [entry for entry in kept if entry.branch in spellings]
        for name in ("session", "skill", "kind"):
            if wanted := getattr(self, name):
                kept = [entry for entry in kept if getattr(entry, name) == wanted]
        return kept
