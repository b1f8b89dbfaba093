"""The review of every edit: its switch, and the working off of what the hook has queued."""

import difflib
import os
import shutil
from collections.abc import Callable

from cockpit.agents.claude import edit_queue
from cockpit.agents.llm.caller import Caller
from cockpit.base.files import phrases
from cockpit.base.files.atomic import remove
from cockpit.base.files.errors import CockpitError, FileError
from cockpit.base.workspace.workspace import Workspace
from cockpit.features.staff.jury import LONGEST, review

_BATCH = 20


def switch(workspace: Workspace, on: bool) -> None:
    """Switching off drops what is queued."""
    folder = edit_queue.folder(workspace.state)
    try:
        if on:
            os.makedirs(folder, mode=0o700, exist_ok=True)
        elif edit_queue.is_on(workspace.state):
            shutil.rmtree(folder)
    except OSError as error:
        raise FileError(folder, error) from error


def _diff(workspace: Workspace, edit: edit_queue.QueuedEdit) -> str:
    name, lines = workspace.relative(edit.get("path", "")), list[str]()
    for old, new in edit.get("changes", ()):
        lines += difflib.unified_diff(old.splitlines(), new.splitlines(), name, name, lineterm="")
    return "\n".join(lines)[: LONGEST // 2]


def review_edits(caller: Caller, save: Callable[[str], None]) -> None:
    """One review for a batch. Its edits leave the queue only when the draft is on disk."""
    workspace, taken, text = caller.workspace, [], ""
    for path in edit_queue.waiting(workspace.state)[:_BATCH]:
        diff = _diff(workspace, edit_queue.read(path))
        if len(text) + len(diff) >= LONGEST:
            break
        taken.append(path)
        text += f"{diff}\n"
    if text.strip():
        done = review(caller, "diff", text)
        if not done.answered:
            raise CockpitError(f"No reviewer answered. {done.opinions[0].error}")
        edits = "\n".join(f"    {line}" for line in text.split("\n"))
        title = f"# Review {done.id} of {phrases.count(len(taken), 'edit')}"
        save("\n\n".join([title, done.markdown(), "## The edits", edits]))
    for path in taken:
        remove(path)
