"""Making a session, with a worktree of its own if the user wants one."""

from pathlib import Path

from cockpit.agents.claude.user_setup import merged_settings
from cockpit.base.files.paths import listing
from cockpit.base.workspace import git, worktrees
from cockpit.base.workspace.root import CONFIG_FILE
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.sessions import lifecycle
from cockpit.core.sessions.folder import session_folders
from cockpit.core.sessions.places import Places, remember_place
from cockpit.core.sessions.records import Session
from cockpit.core.sessions.survey import Survey


def has_no_home_for_notes(workspace: Workspace) -> bool:
    """This tells whether the user has yet to say where the notes live. A second clone is asked too."""
    if workspace.private:
        return not listing(workspace.private)
    places = [*session_folders(workspace), workspace.root / CONFIG_FILE]
    return git.in_repository(workspace.root) and not any(map(Path.exists, places))


def new_session(
    survey: Survey, name: str, *, objective: str = "", parent: Session | None = None, worktree: bool = False
) -> tuple[Session, Path]:
    """Make a session, and return it with the folder where it will work. A successor works where its parent
    did.
    """
    workspace, name = survey.workspace, lifecycle.checked_name(name)
    cwd = Places(survey).of(parent).cwd if parent else workspace.root
    if worktree:
        setting = merged_settings(workspace).get("worktree")
        from_head = isinstance(setting, dict) and setting.get("baseRef") == "head"
        start, top = (
            worktrees.start_for(workspace.root, from_head=from_head),
            git.top_folder(workspace.root) or cwd,
        )
        cwd = worktrees.add_worktree(top, lifecycle.slug_of(name), start) / workspace.root.relative_to(top)
    session = lifecycle.create_session(workspace, name, survey.now, objective=objective, parent=parent)
    if cwd != workspace.root:
        remember_place(workspace, session.id, cwd, survey.now)
    return session, cwd
