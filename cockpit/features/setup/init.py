"""Laying out a new workspace. Nothing that exists is touched."""

from pathlib import Path

from cockpit.base.files.atomic import create
from cockpit.base.files.errors import FileError
from cockpit.base.workspace.root import CONFIG_FILE
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions.folder import session_folders
from cockpit.core.triage.places import registry_paths

_TEMPLATES = {
    CONFIG_FILE: """\
# Cockpit's settings for this workspace. `cockpit config` lists them all.

[fanout]
# budget = 20
""",
    "SOUL.md": """\
# Soul

How Claude works in this workspace. Each new thread is pointed here, so keep it short.

## Principles

- Say what you know, what you guess, and what you have not checked.
- Stay within the session's objective. Put anything else in its Pending list.
- When something waits on the user, stop and say so rather than work around it.

## Voice

<!-- Brief or thorough? Blunt or gentle? -->
""",
    "USER.md": """\
# User

Who Claude works for. Pending items that wait on this name count as waiting on you.

- Name:
- Role:
- Time zone:

## Preferences

<!-- What should Claude always do, never do, and ask about first? -->
""",
}
_REGISTRY = """\
# Pending tasks

<!--
Tasks that belong to no one session. Lists, checkboxes, tables and headings all work:

- [ ] Renew the domain (added 2026-01-31, waiting on you)
-->
"""


def init_workspace(workspace: Workspace) -> list[Path]:
    """Lay out a workspace, and return what was made."""
    files = {workspace.notes / name: text for name, text in _TEMPLATES.items()}
    if workspace.private:
        del files[workspace.notes / CONFIG_FILE]
    if not registry_paths(workspace):
        files[workspace.notes / "pending-tasks-registry.md"] = _REGISTRY
    folders = [workspace.path(workspace.config.daily_folder)]
    if workspace.private or not any(map(Path.is_dir, session_folders(workspace))):
        folders += session_folders(workspace)[:1]
    made = [path for path in (*files, *folders) if not path.exists() and not path.is_symlink()]
    for path in made:
        if path in files:
            create(path, files[path].encode())
            continue
        try:
            path.mkdir(parents=True)
        except OSError as error:
            raise FileError(path, error) from error
    return made
