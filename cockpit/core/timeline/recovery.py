"""Where work on the branch stood: what a thread needs at its start, and loses in a compaction."""

from msgspec import Struct

from cockpit.base.files import phrases
from cockpit.core.timeline.artifacts import Artifact, Artifacts
from cockpit.core.timeline.checkpoints import newest
from cockpit.core.timeline.entry import TimelineEntry
from cockpit.core.timeline.fields import is_branch
from cockpit.core.timeline.folders import TimelineFolders
from cockpit.core.timeline.learnings import Learning, Learnings
from cockpit.core.timeline.log import NAME, TimelineLog, fold
from cockpit.core.timeline.reviews import Reviews

_LOOK_BACK = 500
_LEARNINGS = 3
_HOUSEKEEPING = ("bank", "board", "catch-up", "resume", "wrap-up", "save-checkpoint", "restore-checkpoint")


class Recovery(Struct, frozen=True):
    last_session: str
    """The last session in words, such as "cart rounding, 3/5 tasks done", or "" if nothing is known."""
    artifacts: list[TimelineEntry]
    """The newest plan, review and checkpoint, as far as there are any."""
    learnings: list[Learning]


def _last_run(folders: TimelineFolders, session: str | None) -> str:
    runs = [
        entry
        for path in folders.files(NAME)
        for entry in fold(TimelineLog(path).last_rows(_LOOK_BACK), path)
        if entry.kind == "skill" and entry.skill not in _HOUSEKEEPING
        if is_branch(entry.branch, folders.branch) and (not session or entry.session in ("", session))
    ]
    last = max(runs, key=lambda entry: entry.ts, default=None)
    return f"/{last.skill} ({last.outcome})" if last else ""


def _progress(checkpoint: Artifact | None, plan: Artifact | None) -> str:
    """gstack's checkpoints list only what is left, so a plan's ticked boxes may say more."""
    counted = [artifact for artifact in (checkpoint, plan) if artifact and artifact.progress]
    return next((a.progress for a in counted if a.done), counted[0].progress if counted else "")


def recover(folders: TimelineFolders, session: str | None, now: float) -> Recovery:
    files = Artifacts(folders)
    plan, written, checkpoint = (
        newest(files.of(kind), folders.branch, session) for kind in ("plan", "review", "checkpoint")
    )
    verdicts = (entry for entry in Reviews(folders).entries() if entry.skill != "ship")
    reviews = [entry for entry in verdicts if is_branch(entry.branch, folders.branch)]
    reviews += [written.entry] if written else []
    review = max(reviews, key=lambda entry: entry.ts, default=None)
    doing = checkpoint.title if checkpoint else _last_run(folders, session) or (plan.title if plan else "")
    return Recovery(
        ", ".join(filter(None, (phrases.shorten(doing, 120), _progress(checkpoint, plan)))),
        [entry for entry in (plan and plan.entry, review, checkpoint and checkpoint.entry) if entry],
        [row for row in Learnings(folders).current(now)[:_LEARNINGS] if row.confidence(now)],
    )
