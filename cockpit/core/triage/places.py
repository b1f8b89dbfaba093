"""What the pending items depend on besides the session files. Asking this compiles none of their patterns."""

import re
from pathlib import Path

from cockpit.base.files.paths import listing
from cockpit.base.workspace.workspace import Workspace

RATED_EVERY = 900
"""The seconds after which ages and flags are worked out again."""
_FOLDERS = ("", "memory", "context", "reference")
_NAME = re.compile(r"pending[-_]tasks[-_]registry\.md", re.IGNORECASE)


def registry_paths(workspace: Workspace) -> list[Path]:
    if workspace.config.registry:
        return [workspace.path(workspace.config.registry)]
    folders = dict.fromkeys([workspace.notes, *(workspace.root / name for name in _FOLDERS)])
    paths = [folder / name for folder in folders for name in listing(folder) if _NAME.fullmatch(name)]
    return list({path.resolve(): path for path in paths}.values())


def user_files(workspace: Workspace) -> list[Path]:
    return list(
        dict.fromkeys([workspace.notes / "USER.md", *(workspace.root / one / "USER.md" for one in _FOLDERS)])
    )
