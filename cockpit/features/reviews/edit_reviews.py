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
from cockpit.base.files.secrets import mask
from cockpit.base.workspace import git
from cockpit.base.workspace.root import is_thread_id
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.status_file import edit_status
from cockpit.features.reviews.jury import LONGEST, review

_BATCH = 20
_TOLD = 2
"""The reviews that fit in a hook's answer beside its other news."""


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
    """A file that git ignores, such as `.env`, is not sent at all."""
    path = workspace.path(edit.get("path", ""))
    if git.is_ignored(git.top_folder(path) or workspace.root, path):
        return ""
    name, lines = workspace.relative(edit.get("path", "")), list[str]()
    for old, new in edit.get("changes", ()):
        lines += difflib.unified_diff(mask(old).splitlines(), mask(new).splitlines(), name, name, lineterm="")
    return "\n".join(lines)[: LONGEST // 2]


def review_edits(caller: Caller, save: Callable[[str], None]) -> None:
    """One review for a batch of one thread's edits. They leave the queue only when the draft is on disk."""
    workspace, taken, text = caller.workspace, list[str](), ""
    queued = {path: edit_queue.read(path) for path in edit_queue.waiting(workspace.state)}
    thread = next((edit.get("thread") for edit in queued.values()), None)
    for path in [path for path, edit in queued.items() if edit.get("thread") == thread][:_BATCH]:
        diff = _diff(workspace, queued[path])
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
        if isinstance(thread, str) and is_thread_id(thread):
            files = dict.fromkeys(workspace.relative(queued[path].get("path", "")) for path in taken)
            words = done.for_thread(f"your edits to {phrases.shorten(', '.join(files), 200)}")
            with edit_status(workspace.state, thread) as status:
                status["reviews"] = [*status.get("reviews", []), f"Cockpit: {words}"][-_TOLD:]
    for path in taken:
        remove(path)
