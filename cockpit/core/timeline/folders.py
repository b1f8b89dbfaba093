"""Where a project's timeline, learnings, checkpoints, plans and reviews are kept."""

import os
from functools import cached_property
from pathlib import Path

from cockpit.base.files.folders import key_for
from cockpit.base.files.paths import is_inside, listing
from cockpit.base.workspace.git import current_branch
from cockpit.base.workspace.workspace import Workspace
from cockpit.core.timeline.slug import as_slug, gstack_root, slugs


class TimelineFolders:
    """New records go to the first folder; all of them are read."""

    def __init__(self, workspace: Workspace, cwd: str | None = None) -> None:
        self.workspace = workspace
        here = Path(os.path.realpath(cwd or os.getcwd()))
        self.here = here if is_inside(here, workspace.root) else workspace.root
        """A worktree below the root has a branch of its own."""

    @cached_property
    def branch(self) -> str:
        return current_branch(self.here)

    @cached_property
    def slugs(self) -> list[str]:
        """Empty when the settings name a folder, so that gstack's is left alone."""
        config = self.workspace.config
        if config.timeline_folder:
            return []
        return [pinned] if (pinned := as_slug(config.slug)) else slugs(self.workspace.root)

    @property
    def home(self) -> Path:
        if not self.slugs:
            return self.workspace.path(self.workspace.config.timeline_folder)
        return gstack_root() / "projects" / self.slugs[0]

    @property
    def folders(self) -> list[Path]:
        older = (gstack_root() / "projects" / slug for slug in self.slugs[1:])
        found = {key_for(self.home): self.home}
        for folder in filter(os.path.isdir, older):
            found.setdefault(key_for(folder), folder)
        return list(found.values())

    def files(self, name: str) -> list[Path]:
        return [folder / name for folder in self.folders]

    @property
    def checkpoint_folders(self) -> list[Path]:
        """Run as a plugin, gstack keeps its checkpoints, and only those, in the plugin's data folder."""
        data = [claude / "plugins" / "data" for claude in self.workspace.claude_folders]
        plugins = [folder / name for folder in data for name in listing(folder) if "gstack" in name.lower()]
        theirs = [plugin / "projects" / slug / "checkpoints" for plugin in plugins for slug in self.slugs]
        return [*self.files("checkpoints"), *theirs]
