"""Saving a checkpoint in gstack's format, and choosing the one to restore."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from cockpit.base.files import markdown, phrases
from cockpit.base.files.errors import CockpitError
from cockpit.base.files.phrases import at_most
from cockpit.base.files.text import read_document, split_lines
from cockpit.base.workspace.git import changed_files
from cockpit.core.timeline.artifacts import Artifact, parse_artifact, store_artifact
from cockpit.core.timeline.fields import is_branch
from cockpit.core.timeline.folders import TimelineFolders

_MOST_FILES = 200
_PLAIN_NAME = re.compile(r"[.\w][\w./-]*")


@dataclass(frozen=True)
class WorkState:
    """What is being done. `written` is markdown with sections of its own, in place of the lists."""

    title: str = ""
    summary: str = ""
    decisions: Sequence[str] = ()
    done: Sequence[str] = ()
    remaining: Sequence[str] = ()
    notes: str = ""
    written: str = ""


def _contained(text: str, level: int) -> str:
    return "\n".join(markdown.contained(split_lines(text.strip()), level))


def _body(state: WorkState) -> tuple[str, str]:
    title, written = state.title, state.written.strip()
    first, _, rest = written.partition("\n")
    if (heading := markdown.heading_at(first)) and heading.level <= 2:
        title, written = title or re.sub(r"(?i)^working on:", "", heading.title), rest
    title = phrases.shorten(title, 200)
    if not title:
        raise CockpitError(
            "A checkpoint needs a title: give one, or start the entry with `## Working on: …`."
        )

    def listed(items: Sequence[str], marker: str) -> str:
        return "\n".join(f"{marker.format(n)} {' '.join(item.split())}" for n, item in enumerate(items, 1))

    sections = {
        "Summary": _contained(state.summary, 3),
        "Decisions Made": listed(state.decisions, "-"),
        "Done": listed(state.done, "-"),
        "Remaining Work": listed(state.remaining, "{}."),
        "Notes": _contained(state.notes, 3),
    }
    parts = [f"## Working on: {title}", _contained(written, 2)]
    for name, text in sections.items():
        if text or not (written or name == "Done"):
            parts.append(f"### {name}\n\n{text}".strip())
    return title, "\n\n".join(filter(None, parts))


def save_checkpoint(folders: TimelineFolders, state: WorkState, session: str | None, now: float) -> Artifact:
    title, body = _body(state)
    files = changed_files(folders.here)
    lines = [f"  - {name if _PLAIN_NAME.fullmatch(name) else json.dumps(name)}" for name in files]
    lines = at_most(lines, _MOST_FILES, "  # ")
    fields = {"status": "in-progress", "cockpit_session": session or ""}
    more = ["files_modified:", *lines] if lines else ["files_modified: []"]
    path = store_artifact(folders, "checkpoints", title, fields, more, body, now)
    return parse_artifact("checkpoint", read_document(path))


def newest(artifacts: Sequence[Artifact], branch: str, session: str | None) -> Artifact | None:
    """The branch's newest, or else the newest that names no branch.

    Many sessions share one branch, so a session is never handed what another one saved.
    """
    mine = [artifact for artifact in artifacts if not session or artifact.session in ("", session)]
    on_branch = (artifact for artifact in mine if is_branch(artifact.branch, branch))
    return next(on_branch, None) or next((artifact for artifact in mine if not artifact.branch), None)


def to_restore(checkpoints: Sequence[Artifact], branch: str, session: str | None, wanted: str) -> Artifact:
    if not checkpoints:
        raise CockpitError("There is no checkpoint yet. Save one with `cockpit checkpoint save TITLE`.")
    if not wanted:
        mine = [
            found for found in checkpoints if not session or found.session in ("", session)
        ] or checkpoints
        return next((found for found in mine if is_branch(found.branch, branch)), mine[0])
    for found in checkpoints:
        if wanted in found.path.name or wanted.casefold() in found.title.casefold():
            return found
    raise CockpitError(f"No checkpoint has “{wanted}” in its name or title. See `cockpit checkpoint list`.")
