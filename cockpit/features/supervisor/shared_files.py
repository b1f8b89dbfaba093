"""Every session writes some files by design, so changing one of them is no collision."""

from fnmatch import fnmatch

from cockpit.base.files.folders import drafts_folder
from cockpit.base.files.paths import is_inside
from cockpit.base.workspace.root import is_session_file
from cockpit.base.workspace.workspace import Workspace

_NAMES = ("pending?tasks?registry.md", "memory.md", "claude.md", "user.md", "soul.md", "changelog*")


def is_shared(workspace: Workspace, path: str) -> bool:
    config, name = workspace.config, path.rpartition("/")[2].lower()
    places = (config.registry, config.fanout_log, config.status_log, config.daily_folder, config.inbox_folder)
    return (
        is_session_file(name)
        or any(fnmatch(name, pattern) for pattern in _NAMES)
        or any(is_inside(path, workspace.path(place)) for place in (*places, drafts_folder()) if place)
        or any(fnmatch(workspace.relative(path).lower(), pattern.lower()) for pattern in config.shared_files)
    )
