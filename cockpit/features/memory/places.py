"""Memory lives in Claude Code's own folder, in the workspace's folders, and in vaults."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from cockpit.agents.claude import user_setup
from cockpit.agents.claude.locate import encode_folder
from cockpit.base.files.paths import from_home
from cockpit.base.workspace import git
from cockpit.base.workspace.root import is_workspace
from cockpit.base.workspace.workspace import Workspace

DEFAULT_VAULT = "memory/vault"
_SKIPPED = ("node_modules", "__pycache__", "site-packages", "venv")
_MARKS = (".git", ".claude", "memory", "context")
"""A folder with none of these is no workspace, which is quicker to see than to ask."""


def distinct(paths: Iterable[Path]) -> list[Path]:
    """Return the paths without those that lead, through a link, to an earlier one."""
    first: dict[str, Path] = {}
    for path in paths:
        first.setdefault(os.path.normcase(os.path.realpath(path)), path)
    return list(first.values())


def walk(folder: Path, skip: Callable[[Path], bool] = lambda _: False, suffix: str = ".md") -> Iterator[Path]:
    """Yield the files below `folder`, in order. Links to folders are followed, each once."""
    seen: set[str] = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        here, real = Path(parent), os.path.realpath(parent)
        if real in seen or (here != folder and skip(here)):
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _SKIPPED)
        yield from (here / n for n in sorted(names) if n.lower().endswith(suffix) and n[0] != ".")


def is_another_workspace(workspace: Workspace, folder: Path) -> bool:
    """Return whether a folder is the root of another workspace, whose notes are not this one's."""
    is_marked = any(os.path.exists(folder / name) for name in _MARKS)
    return is_marked and folder not in workspace.checkouts and is_workspace(os.path.realpath(folder))


def project_folder(root: Path) -> Path:
    """Return what Claude Code files a project under: its repository, or for a worktree the main one."""
    common = git.common_folder(root)
    if common is None or ".git/modules/" in common.as_posix():
        return git.top_folder(root) or root
    return common.parent if common.name == ".git" else common


def claude_state(workspace: Workspace) -> tuple[Path, dict[str, Any], dict[str, Any]]:
    """Return the path of `.claude.json`, what it holds, and what it holds about this project."""
    path = workspace.claude_folders[0] / ".claude.json"
    if not os.environ.get("CLAUDE_CONFIG_DIR"):
        path = Path.home() / ".claude.json"
    state = user_setup.read_settings(path)
    projects = state.get("projects")
    keys = (project_folder(workspace.root).as_posix(), workspace.root.as_posix())
    found = (projects.get(key) for key in keys) if isinstance(projects, dict) else ()
    return path, state, next((project for project in found if isinstance(project, dict)), {})


def auto_memory(workspace: Workspace) -> Path:
    """Return Claude Code's own memory folder for the workspace, whether or not it exists yet."""
    claude = workspace.claude_folders[0]
    # Only the user's settings can move it: a repository must not be able to redirect writes.
    chosen = user_setup.read_settings(claude / "settings.json").get("autoMemoryDirectory")
    if isinstance(chosen, str) and "\0" not in chosen and os.path.isabs(os.path.expanduser(chosen)):
        return Path(os.path.expanduser(chosen))
    return claude / "projects" / encode_folder(project_folder(workspace.root)) / "memory"


def auto_memory_is_on(settings: dict[str, Any]) -> bool:
    name = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"
    disabled = json.dumps(settings["env"].get(name, os.environ.get(name, ""))).strip('"').lower()
    return settings.get("autoMemoryEnabled") is not False and disabled not in ("1", "true", "yes", "on")


def memory_folders(workspace: Workspace) -> list[Path]:
    own = [workspace.path(name) for name in workspace.config.memory_folders]
    return [folder for folder in distinct([auto_memory(workspace), *own]) if os.path.isdir(folder)]


def vaults(workspace: Workspace) -> list[Path]:
    """Return the configured vaults, then the Obsidian vaults up to two folders below the root."""
    found = [workspace.path(name) for name in workspace.config.vaults]
    level = [workspace.root]
    for depth in range(3):
        for vault in (folder for folder in level if os.path.isdir(folder / ".obsidian")):
            if not any(is_another_workspace(workspace, one) for one in (vault, vault.parent)[:depth]):
                found.append(vault)
        level = [below for folder in level for below in _subfolders(folder)] if depth < 2 else []
    return [
        folder
        for folder in distinct([*found, workspace.notes / DEFAULT_VAULT, workspace.root / DEFAULT_VAULT])
        if os.path.isdir(folder)
    ]


def _subfolders(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            names = [e.name for e in entries if e.name[0] != "." and e.name not in _SKIPPED and e.is_dir()]
    except OSError:
        return []
    return [folder / name for name in sorted(names)]


def shown(workspace: Workspace, path: Path) -> str:
    """Return a path for people: relative to the root, or else to the home folder."""
    return from_home(workspace.relative(path))
